//! Lengths, checksums and copies.

use super::Reading;
use super::object::Object;
use crate::Finding;
use crate::binary::Reader;
use crate::described::cursor::{Cursor, Stop};
use crate::described::layout::{Amount, Computed, Field, Kind, Measure, WRONG};
use crate::described::number::to_json;

impl<'l> Reading<'l> {
    pub(super) fn check_computed(&mut self, field: &'l Field, reader: &Reader<'_>, object: &mut Object<'l>) {
        let (Some(computed), Kind::Integer(integer, _)) = (&field.computed, &field.kind) else { return };
        let place = object.slots[field.slot];
        let Some(stated) = place.number() else { return };
        let detail = match computed {
            Computed::Checksum(algorithm, slots) => {
                let (first, last) = (&object.slots[*slots.start()], &object.slots[*slots.end()]);
                if !last.is_passed {
                    return;
                }
                let covered = &reader.all()[first.start..last.end];
                let actual = match slots.contains(&field.slot) {
                    false => (algorithm.compute)(covered),
                    true => {
                        let mut zeroed = covered.to_vec();
                        zeroed[place.start - first.start..place.end - first.start].fill(0);
                        (algorithm.compute)(&zeroed)
                    }
                } & integer.mask();
                match integer.value_of(actual) {
                    actual if actual == stated => return,
                    // Neither number is shown, since each tells of the secret.
                    _ if !self.secrets.is_empty() => {
                        object.show(&field.id, WRONG);
                        return self.flag(field, reader, place.start, "the checksum is wrong");
                    }
                    actual => format!("it is {stated:#x}, and the {} is {actual:#x}", algorithm.name),
                }
            }
            Computed::Copy { slot, id } => match object.slots[*slot].number() {
                Some(actual) if actual != stated && field.is_secret => format!("it differs from `{id}`"),
                Some(actual) if actual != stated => format!("it is {stated}, and `{id}` is {actual}"),
                _ => return self.judge(field, &to_json(stated), reader, object),
            },
            _ if field.bounds.contains(&stated) => {
                return self.judge(field, &to_json(stated), reader, object);
            }
            _ => format!("{stated} is not from {} to {}", field.bounds.start(), field.bounds.end()),
        };
        object.show(&field.id, to_json(stated));
        self.flag(field, reader, place.start, detail);
    }
}

/// What a length field counts, of which `ahead` bytes do not follow it.
pub(super) fn counted_part<'a>(
    field: &Field,
    ahead: i128,
    cursor: &mut Cursor<'a>,
    object: &Object<'_>,
) -> Result<Cursor<'a>, Stop> {
    let slot = &object.slots[field.slot];
    let (stated, least) = (slot.number().unwrap_or(0), field.least_after as i128 + ahead);
    let part = match usize::try_from(stated - ahead).ok().filter(|_| stated >= least) {
        Some(length) => cursor.part(&field.id, length),
        None => Err(cursor.reader.fault(&field.id, format!("the least is {least}")).into()),
    };
    part.map_err(|stop| match stop {
        Stop::Fault(fault) => Finding {
            offset: Some(slot.start),
            detail: format!("it is {stated}: {}", fault.detail),
            ..*fault
        }
        .into(),
        other => other,
    })
}

pub(super) fn measured(
    measure: &Measure,
    cursor: &Cursor<'_>,
    object: &Object<'_>,
) -> Result<usize, Finding> {
    let stated = object.slots[measure.slot].number().unwrap_or(measure.plus);
    let too_small =
        |_| cursor.reader.fault(&measure.id, format!("it is {stated}: the least is {}", measure.plus));
    usize::try_from(stated - measure.plus).map_err(too_small)
}

#[inline]
pub(super) fn amount(
    amount: &Amount,
    field: &Field,
    cursor: &mut Cursor<'_>,
    object: &Object<'_>,
) -> Result<usize, Stop> {
    match amount {
        Amount::Fixed(amount) => Ok(*amount),
        Amount::Rest => Ok(cursor.left(field.least_after)),
        Amount::Field(measure) => Ok(measured(measure, cursor, object)?),
        Amount::Prefix(integer) => {
            let stated = cursor.integer(&field.id, *integer)?;
            usize::try_from(stated)
                .map_err(|_| cursor.reader.fault(&field.id, format!("its length is {stated}")).into())
        }
    }
}
