//! Bearer keys. Only their digests are kept, so no key can reach a log.

use axum::http::{HeaderMap, header};
use ring::digest::{Digest, SHA256, digest};
use subtle::{Choice, ConstantTimeEq};

use crate::http::call::Class;
use crate::http::problem::{Code, Problem};

/// There may be several of each kind, so that one can be replaced with no outage.
pub(crate) struct Keys {
    write: Vec<Digest>,
    read: Vec<Digest>,
}

impl Keys {
    pub(crate) fn new(write: &[String], read: &[String]) -> Self {
        let digests = |keys: &[String]| keys.iter().map(|key| hash(key.as_bytes())).collect();
        Self { write: digests(write), read: digests(read) }
    }

    pub(crate) fn guard_writes(&self) -> bool {
        !self.write.is_empty()
    }

    pub(super) fn check(&self, headers: &HeaderMap, class: Class) -> Result<(), Problem> {
        let is_guarded = match class {
            Class::Health | Class::Page => false,
            Class::Metrics | Class::Read => !self.read.is_empty(),
            Class::Write => self.guard_writes(),
        };
        if !is_guarded {
            return Ok(());
        }
        let Some(key) = bearer(headers).map(hash) else {
            let detail = "this call needs a key: send `Authorization: Bearer KEY`";
            return Err(Problem::new(Code::Unauthorized, detail));
        };
        match (is_among(&key, &self.write), is_among(&key, &self.read), class) {
            (false, false, _) => Err(Problem::new(Code::Unauthorized, "the key is not known")),
            (false, true, Class::Write) => {
                Err(Problem::new(Code::Forbidden, "the read key cannot change maps"))
            }
            _ => Ok(()),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, key) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| key.trim_ascii())
}

fn hash(key: &[u8]) -> Digest {
    digest(&SHA256, key)
}

/// In constant time. Digests are all of one length, so the time does not tell a key's either.
fn is_among(key: &Digest, known: &[Digest]) -> bool {
    let equals = |other: &Digest| key.as_ref().ct_eq(other.as_ref());
    known.iter().fold(Choice::from(0), |found, other| found | equals(other)).into()
}
