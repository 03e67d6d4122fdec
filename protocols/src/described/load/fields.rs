//! A `seq` of fields, from YAML.

use netconform_syntax::{Error, Fields, Kind as Yaml, Node, Result};
use serde_json::Value;

use super::scope::{Known, Scope, Shape, literal};
use super::{Loader, MAX_FIELDS, MAX_SIZE, computed, identifier, kinds, valid};
use crate::compression::Compression;
use crate::described::layout::{Amount, Computed, Field, Kind, MAX_VALUES, Process, Structure};
use crate::described::number::from_json;
use crate::described::{sample, schema};

const INTEGER_KEYS: [&str; 8] = ["enum", "flags", "counts", "plus", "checksum", "of", "same_as", "below"];
const SIZE_KEYS: [&str; 5] = ["size", "terminator", "process", "process_if", "unpacked_size"];
const VALUE_KEYS: [&str; 7] = ["repeat", "valid", "schema", "default", "secret", "personal", "show"];
const OTHER_KEYS: [&str; 9] =
    ["id", "doc", "type", "seq", "contents", "encoding", "if", "optional", "checks"];
/// Kaitai Struct's keys that are spelt otherwise here.
const RESPELT: [(&str, &str); 2] = [("size-eos", "size: eos"), ("repeat-expr", "repeat: COUNT")];

impl Loader<'_> {
    pub(super) fn seq(&mut self, node: &Node, scope: &mut Scope) -> Result<Vec<Field>> {
        let nodes = node.list()?;
        scope.upcoming.extend(nodes.iter().filter_map(|node| Some(node.get("id")?.text().ok()?.to_owned())));
        let mut seq = nodes.iter().map(|node| self.field(node, scope)).collect::<Result<Vec<_>>>()?;
        computed::resolve(&mut seq, nodes, scope)?;
        self.conceal_copies(&mut seq);
        Ok(seq)
    }

    /// A field and its copy are secret if either is.
    fn conceal_copies(&mut self, seq: &mut [Field]) {
        let origin = |field: &Field| match field.computed {
            Some(Computed::Copy { slot, .. }) => slot,
            _ => field.slot,
        };
        let secret: Vec<_> = seq.iter().filter(|field| field.is_secret).map(origin).collect();
        for field in seq.iter_mut().filter(|field| secret.contains(&origin(field))) {
            field.is_secret = true;
            self.secrets.insert(field.id.to_lowercase());
        }
    }

    pub(super) fn structure(&mut self, seq: &Node) -> Result<Structure> {
        let mut scope = Scope::default();
        let mut seq = self.seq(seq, &mut scope)?;
        scope.settle(&mut seq)?;
        Ok(Structure::new(seq, scope.slots.len()))
    }

    fn field(&mut self, node: &Node, scope: &mut Scope) -> Result<Field> {
        self.fields += 1;
        if self.fields > MAX_FIELDS {
            return Err(node.error(format!("the description has over {MAX_FIELDS} fields")));
        }
        let fields = keys(node)?;
        let id = fields.optional("id", |id| own_id(id, scope))?.unwrap_or_default();
        let slot = scope.slots.len();
        scope.slots.push(Known {
            id: id.to_owned(),
            show: fields.optional("show", Node::boolean)?,
            ..Known::default()
        });
        // Read before a group's own fields, which are not known until it is entered.
        let condition = fields.optional("if", |tests| scope.tests(tests, id))?.unwrap_or_default();
        let size = fields.optional("size", |size| self.amount(size, scope, id, MAX_SIZE))?;
        let mut field = Field {
            repeat: fields.optional("repeat", |count| self.amount(count, scope, id, MAX_VALUES))?,
            process: process(fields, scope, id)?,
            terminator: fields.optional("terminator", kinds::bytes)?,
            is_optional: fields.flag("optional")?,
            is_narrowed: fields.get("valid").or(fields.get("schema")).is_some(),
            below: fields.optional("below", |other| scope.number(other, id))?,
            requirement: fields.optional("checks", |id| self.requirement(id))?,
            condition,
            size,
            ..Field::new(id, &node.span, slot, self.kind(node, fields, scope)?)
        };
        refuse_idle_keys(node, fields, &field)?;
        if fields.get("type").is_some_and(|name| name.text().ok() == Some("strz")) {
            field.terminator.get_or_insert(vec![0]);
        }
        delimit(node, &mut field)?;
        self.constrain(fields, &mut field)?;
        self.conceal(fields, &mut field)?;
        let plus = fields.optional("plus", whole_number)?.unwrap_or(0);
        field.computed = computed::counts(fields, plus)?;
        let known = &mut scope.slots[slot];
        if known.show == Some(false) && field.can_be_wrong() {
            field.check = Some(schema::own_check(&field)?);
        }
        known.is_computed = fields.at_most_one(&["counts", "checksum", "same_as"])?.is_some();
        known.shape = Shape::of(&field, plus);
        known.plus_at = fields.get("plus").filter(|_| field.computed.is_none()).map(|plus| plus.span.clone());
        Ok(field)
    }

    fn kind(&mut self, node: &Node, fields: Fields<'_>, scope: &mut Scope) -> Result<Kind> {
        let kind = match fields.at_most_one(&["type", "seq", "contents"])? {
            Some(("contents", contents)) => Kind::Contents(kinds::bytes(contents)?),
            Some(("seq", seq)) if fields.get("id").is_none() => {
                let first = scope.slots.len();
                let group = self.seq(seq, scope)?;
                let end = scope.slots.len();
                scope.slots[first..].iter_mut().for_each(|known| _ = known.group_end.get_or_insert(end));
                Kind::Group(group)
            }
            Some(("seq", seq)) => {
                let structure = self.structure(seq)?;
                self.types.push(structure);
                Kind::Structure(self.types.len() - 1)
            }
            Some((_, name)) => self.named_kind(name)?,
            None if fields.get("size").is_some() => Kind::Bytes,
            None => return Err(node.error("a field needs `type`, `contents` or `seq`")),
        };
        Ok(match (kind, fields.at_most_one(&["enum", "flags", "counts", "checksum", "same_as"])?) {
            (Kind::Integer(integer, _), Some(("enum", names))) => {
                Kind::Integer(integer, kinds::enumeration(self.enumeration(names)?, integer)?)
            }
            (Kind::Integer(integer, _), Some(("flags", names))) => {
                Kind::Integer(integer, kinds::flags(names, integer)?)
            }
            (Kind::Text(usual), _) => Kind::Text(
                fields
                    .optional("encoding", |name| any_case(name, "encoding", &kinds::ENCODINGS))?
                    .unwrap_or(usual),
            ),
            (Kind::Message, _) if !scope.is_top || scope.message_at.is_some() => {
                return Err(node.error("`type: message` stands once in a frame, and nowhere else"));
            }
            (Kind::Message, _) => {
                scope.message_at = Some(scope.slots.len() - 1);
                Kind::Message
            }
            (kind, _) => kind,
        })
    }

    fn named_kind(&self, name: &Node) -> Result<Kind> {
        if name.get("switch-on").is_some() {
            return Err(name
                .error("a type is one name")
                .help("choose among `messages` with `when`, or give fields an `if`"));
        }
        let text = name.text()?;
        let own = self.type_names.iter().position(|known| *known == text).map(Kind::Structure);
        kinds::built_in(name, self.endian)?.or(own).ok_or_else(|| {
            let error =
                Error::unknown("type", text, kinds::built_in_names().chain(self.type_names.iter().copied()));
            Error { help: kinds::hint(text).or(error.help.clone()), ..error.at(&name.span) }
        })
    }

    fn enumeration<'n>(&'n self, node: &'n Node) -> Result<&'n Node> {
        let Ok(name) = node.text() else { return Ok(node) };
        let enums = self.root.optional("enums", Node::entries)?.unwrap_or_default();
        let found = enums.iter().find(|(key, _)| &*key.name == name).map(|(_, names)| names);
        found.ok_or_else(|| {
            Error::unknown("enum", name, enums.iter().map(|(key, _)| &key.name)).at(&node.span)
        })
    }

    fn amount(&self, node: &Node, scope: &mut Scope, own: &str, most: usize) -> Result<Amount> {
        if let Yaml::Plain(_) = node.kind {
            let amount = Some(node.positive_count()?).filter(|amount| *amount <= most);
            return amount.map(Amount::Fixed).ok_or_else(|| node.error(format!("the limit is {most}")));
        }
        match (node.text()?, kinds::built_in(node, self.endian)?) {
            ("eos", _) => Ok(Amount::Rest),
            (_, Some(Kind::Integer(integer, _))) => Ok(Amount::Prefix(integer)),
            (text, _) if text == "expr" || text.contains([' ', '+', '-', '*']) => Err(node
                .error("a description has no expressions")
                .help("write a number, `eos`, a prefix's type or an earlier field, which may have a `plus`")),
            _ => scope.measure(node, own).map(Amount::Field),
        }
    }

    /// Gives the field its schema and its default.
    fn constrain(&mut self, fields: Fields<'_>, field: &mut Field) -> Result<()> {
        field.schema = schema::of_value(field, self.max_size);
        fields.optional("valid", |allowed| valid::narrow(field, allowed))?;
        fields.optional("schema", |own| valid::add_schema(field, self.own_schema(own)?, own))?;
        field
            .schema
            .extend(fields.optional("doc", Node::text)?.map(|doc| ("description".into(), doc.into())));
        field.schema.extend(field.requirement.clone().map(|id| ("x-requirement".into(), id.into())));
        if let Some(id) = field.schema.get("x-requirement").filter(|_| !field.list_schema.is_empty()) {
            field.list_schema.insert("x-requirement".into(), id.clone());
        }
        let schema = Value::from(field.schema.clone());
        let given =
            fields.optional("default", |value| literal(value, &schema, matches!(field.kind, Kind::Bytes)))?;
        field.default = given.unwrap_or_else(|| match field.kind {
            Kind::Structure(_) => Value::Object(Default::default()),
            Kind::Bytes if field.is_padded() && fields.get("valid").is_none() => Value::Null,
            _ => sample::of(&schema),
        });
        Ok(())
    }

    /// Notes what reports must not show.
    fn conceal(&mut self, fields: Fields<'_>, field: &mut Field) -> Result<()> {
        let names = |node: &Node| match (node.boolean(), &field.kind) {
            (Ok(is_whole), _) => Ok(Vec::from_iter(is_whole.then(|| field.id.clone()))),
            (_, Kind::Json) => {
                node.one_or_more()?.iter().map(|key| identifier(key).map(str::to_owned)).collect()
            }
            (Err(error), _) => Err(error),
        };
        let mut secrets = fields.optional("secret", names)?.unwrap_or_default();
        if field.id.to_lowercase().ends_with("password") {
            secrets.push(field.id.clone());
        }
        // Reports know a message with a secret by the field's name.
        if let Some(show) = fields.get("show").filter(|_| !secrets.is_empty())
            && !show.boolean()?
        {
            return Err(show
                .error("a secret cannot be hidden")
                .help("remove `show`; a secret is masked anyway"));
        }
        let personal = fields.optional("personal", names)?.unwrap_or_default();
        field.is_secret = secrets.contains(&field.id);
        for (names, all) in [(secrets, &mut self.secrets), (personal, &mut self.personal)] {
            all.extend((!names.is_empty()).then(|| format!("{}_hex", field.id).to_lowercase()));
            all.extend(names.iter().map(|name| name.to_lowercase()));
        }
        Ok(())
    }
}

pub(super) fn whole_number(node: &Node) -> Result<i128> {
    from_json(&node.to_json()?).ok_or_else(|| node.expected("a whole number"))
}

/// A word that people also write in capitals, such as `UTF-8`.
pub(super) fn any_case<T: Copy>(node: &Node, what: &str, choices: &[(&str, T)]) -> Result<T> {
    node.replaced(Yaml::Text(node.text()?.to_lowercase().into()))?.choice(what, choices)
}

fn keys(node: &Node) -> Result<Fields<'_>> {
    let known = [&OTHER_KEYS[..], &SIZE_KEYS, &VALUE_KEYS, &INTEGER_KEYS].concat();
    node.fields(&known).map_err(|error| match RESPELT.iter().find(|(key, _)| node.get(key).is_some()) {
        Some((key, ours)) => error.help(format!("write `{ours}` for `{key}`")),
        None => error,
    })
}

fn own_id<'n>(node: &'n Node, scope: &Scope) -> Result<&'n str> {
    let id = identifier(node)?;
    let is_ours =
        ["cut", "extra_hex", "eos"].contains(&id) || (scope.is_top && ["type", "hex"].contains(&id));
    if is_ours || kinds::is_integer(id) {
        let help =
            if id == "type" { "`type` is the message's name; try `opcode`" } else { "choose another id" };
        return Err(node.error(format!("`{id}` has a meaning of its own")).help(help));
    }
    match scope.slots.iter().any(|known| known.id == id) {
        true => Err(node.error(format!("there is a field `{id}` already"))),
        false => Ok(id),
    }
}

fn process(fields: Fields<'_>, scope: &mut Scope, id: &str) -> Result<Option<Process>> {
    fields.optional("process", |name| {
        Ok(Process {
            compression: any_case(name, "compression", &Compression::NAMED)?,
            unpacked_size: fields.optional("unpacked_size", |size| scope.measure(size, id))?,
            condition: fields.optional("process_if", |tests| scope.tests(tests, id))?.unwrap_or_default(),
        })
    })
}

/// A key that would do nothing is a mistake in the file.
fn refuse_idle_keys(node: &Node, fields: Fields<'_>, field: &Field) -> Result<()> {
    let has = |key: &str| fields.get(key).is_some();
    let is_value = !matches!(field.kind, Kind::Contents(_) | Kind::Padding | Kind::Group(_) | Kind::Message);
    if is_value && field.id.is_empty() {
        return Err(node.error("`id` is missing"));
    }
    let is_integer = matches!(field.kind, Kind::Integer(..));
    let is_sizable =
        !matches!(field.kind, Kind::Integer(..) | Kind::Float(_) | Kind::Boolean | Kind::Contents(_));
    let (is_text, is_message) = (matches!(field.kind, Kind::Text(_)), matches!(field.kind, Kind::Message));
    let is_computed = has("counts") || has("checksum") || has("same_as");
    if let Some(show) = fields.get("show").filter(|_| matches!(field.kind, Kind::Structure(_)))
        && !show.boolean()?
    {
        return Err(show.error("a field that has fields cannot be hidden").help("give those `show: false`"));
    }
    let needs: [(&[&str], bool, &str); 11] = [
        (&VALUE_KEYS, is_value, "a field that has a value"),
        (&INTEGER_KEYS, is_integer, "an integer type"),
        (&SIZE_KEYS, is_sizable, "text, bytes, JSON, a type of your own or `message`"),
        (&["encoding"], is_text, "`type: str`"),
        (&["of"], has("checksum"), "`checksum`"),
        (&["process_if", "unpacked_size"], has("process"), "`process`"),
        (&["terminator"], is_text || !has("size"), "text, or no `size`"),
        (&["id", "if", "optional"], !is_message, "a field other than `type: message`"),
        (&["repeat", "schema", "default", "below"], !is_computed, "a field that is not computed"),
        (&["valid"], !has("checksum"), "a field other than a checksum"),
        (&["below"], !has("repeat") && !has("enum") && !has("flags"), "one plain integer"),
    ];
    for (keys, _, need) in needs.into_iter().filter(|(_, met, _)| !met) {
        if let Some((key, _)) = node.entries()?.iter().find(|(key, _)| keys.contains(&&*key.name)) {
            return Err(Error::new(format!("`{}` needs {need}", key.name)).at(&key.span));
        }
    }
    Ok(())
}

/// Sees to it that a field with no end of its own has one.
fn delimit(node: &Node, field: &mut Field) -> Result<()> {
    match field.kind {
        _ if field.process.is_some() && field.size.is_none() && field.terminator.is_some() => {
            Err(node.error("compressed bytes need a `size`, since they may hold any terminator"))
        }
        _ if field.is_delimited() => Ok(()),
        Kind::Text(_) | Kind::Bytes | Kind::Padding if field.process.is_none() => Err(node.error("nothing says where this field ends").help(
            "give it a `terminator`, or a `size`: a number, an earlier field, a prefix's type such as `u1`, or `eos`",
        )),
        _ => {
            field.size = (matches!(field.kind, Kind::Json) || field.process.is_some()).then_some(Amount::Rest);
            Ok(())
        }
    }
}
