//! How few bytes each field can have, and whether every message has an end.

use netconform_syntax::{Error, Result};

use crate::described::layout::{Amount, Computed, Field, Kind, MAX_DEPTH, Structure, flattened};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Size {
    pub least: usize,
    /// Whether it can have more.
    pub varies: bool,
    /// Whether it reads to the end of what holds it.
    pub is_greedy: bool,
    /// Whether it always does, as an optional field does not.
    leaves_nothing: bool,
    /// How many levels of types it always has.
    depth: usize,
}

/// The size of each of a description's types.
pub(super) struct Sizes(Vec<Size>);

impl Sizes {
    pub fn new(types: &[Structure]) -> Result<Self> {
        let mut sizes = Self(vec![Size::default(); types.len()]);
        // Each round looks one level deeper.
        for _ in 0..=MAX_DEPTH {
            sizes = Self(types.iter().map(|structure| sizes.of_seq(&structure.seq)).collect());
        }
        let mut fields = types.iter().flat_map(|structure| flattened(&structure.seq));
        match fields
            .find(|field| matches!(field.kind, Kind::Structure(_)) && sizes.of(field).depth > MAX_DEPTH)
        {
            Some(field) => {
                Err(Error::new(format!("`{}` holds types without end, or over {MAX_DEPTH} deep", field.id))
                    .at(&field.span)
                    .help("a type can hold itself only under an `if`, or a `repeat` that may be 0"))
            }
            None => Ok(sizes),
        }
    }

    pub fn of_seq(&self, seq: &[Field]) -> Size {
        let (mut size, mut is_counted) = (Size::default(), false);
        for field in seq {
            let own = self.of(field);
            size = Size {
                least: size.least.saturating_add(own.least),
                varies: size.varies || own.varies,
                is_greedy: size.is_greedy || (own.is_greedy && !is_counted),
                leaves_nothing: size.leaves_nothing || (own.leaves_nothing && !is_counted),
                depth: size.depth.max(own.depth),
            };
            is_counted |= matches!(field.computed, Some(Computed::Counts { .. }));
        }
        size
    }

    fn of(&self, field: &Field) -> Size {
        let (item, is_greedy) =
            (self.of_item(field), field.is_optional || matches!(field.repeat, Some(Amount::Rest)));
        let leaves_nothing =
            field.condition.is_empty() && (item.leaves_nothing || matches!(field.repeat, Some(Amount::Rest)));
        let unsure = |least| Size {
            least,
            varies: true,
            is_greedy: is_greedy || item.is_greedy,
            leaves_nothing,
            depth: 0,
        };
        match &field.repeat {
            _ if !field.is_always_there() => unsure(0),
            None => item,
            Some(Amount::Fixed(count)) => Size { least: item.least.saturating_mul(*count), ..item },
            Some(Amount::Prefix(integer)) => unsure(integer.least_bytes()),
            Some(_) => unsure(0),
        }
    }

    fn of_item(&self, field: &Field) -> Size {
        let fixed = |least| Size { least, ..Size::default() };
        let content = match &field.kind {
            Kind::Integer(integer, _) => {
                Size { varies: integer.order.is_none(), ..fixed(integer.least_bytes()) }
            }
            Kind::Float(float) => fixed(float.width),
            Kind::Boolean => fixed(1),
            Kind::Contents(contents) => fixed(contents.len()),
            Kind::Structure(index) => Size { depth: self.0[*index].depth + 1, ..self.0[*index] },
            Kind::Group(seq) => self.of_seq(seq),
            _ => Size { varies: true, ..fixed(0) },
        };
        let open = |least, is_greedy| Size {
            least,
            varies: true,
            is_greedy,
            leaves_nothing: is_greedy,
            depth: content.depth,
        };
        match (&field.size, &field.terminator) {
            (None, None) => content,
            (None, Some(terminator)) => open(terminator.len(), false),
            (Some(Amount::Fixed(size)), _) => Size { depth: content.depth, ..fixed(*size) },
            (Some(Amount::Prefix(integer)), _) => open(integer.least_bytes(), false),
            (Some(Amount::Field(_)), _) => open(0, false),
            (Some(Amount::Rest), _) => open(0, true),
        }
    }

    /// Gives each field its sizes. `is_open` says that nothing outside says where `seq` ends, and `tail` that fields
    /// of no fixed size follow it there.
    pub fn apply(&self, seq: &mut [Field], mut is_open: bool, tail_varies: bool) -> Result<()> {
        let mut after = Size { varies: tail_varies, ..Size::default() };
        let mut varies_after = vec![false; seq.len()];
        for (field, varies) in seq.iter_mut().zip(&mut varies_after).rev() {
            (field.least, field.least_after, *varies) =
                (self.of_item(field).least, after.least, after.varies);
            let own = self.of(field);
            after.least = after.least.saturating_add(own.least);
            after.varies |= own.varies && !field.is_optional;
        }
        for (field, varies_after) in seq.iter_mut().zip(varies_after) {
            // Only a message that has an end of its own can be skipped when it is wrong.
            if matches!(field.kind, Kind::Message) && !field.is_delimited() && !is_open && !varies_after {
                field.size = Some(Amount::Rest);
            }
            let is_delimited = field.is_delimited();
            if let Kind::Group(inner) = &mut field.kind {
                self.apply(inner, is_open && !is_delimited, varies_after && !is_delimited)?;
            }
            self.check(field, is_open, varies_after)?;
            is_open &= !matches!(field.computed, Some(Computed::Counts { .. }));
        }
        self.refuse_starved(seq)
    }

    fn refuse_starved(&self, seq: &[Field]) -> Result<()> {
        let Some(at) = seq.iter().position(|field| self.of(field).leaves_nothing) else { return Ok(()) };
        let Some(starved) = seq[at + 1..].iter().find(|field| field.is_optional) else { return Ok(()) };
        let problem =
            format!("`{}` reads to the end, so no bytes are left for an optional field", seq[at].name());
        Err(Error::new(problem)
            .at(&starved.span)
            .help("give that one a `size` or a `terminator`, or this one an `if`"))
    }

    fn check(&self, field: &Field, is_open: bool, varies_after: bool) -> Result<()> {
        let (item, is_greedy) = (self.of_item(field), self.of(field).is_greedy);
        let (problem, help) = match &field.repeat {
            Some(_) if item.least == 0 || item.is_greedy => (
                "is repeated, so each one needs a byte at least, and an end of its own",
                "give it a prefix, a terminator or a field of a fixed size",
            ),
            _ if is_greedy && is_open => (
                "reads to the end of a message, and on TCP nothing says where that is",
                "give the frame a field with `counts: rest`, or this field a `size` or a `terminator`",
            ),
            _ if is_greedy && varies_after => (
                "reads to the end, so only fields of a fixed size can follow it",
                "give it a `size` or a `terminator`",
            ),
            _ => return Ok(()),
        };
        Err(Error::new(format!("`{}` {problem}", field.name())).at(&field.span).help(help))
    }
}
