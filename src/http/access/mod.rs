//! Who may make a call: keys, origins and rates. Each costs one branch while it is switched off.

mod keys;
mod origins;
mod rates;

use std::net::IpAddr;

use axum::http::Request;
use axum::response::{IntoResponse, Response};

pub(crate) use self::keys::Keys;
pub(crate) use self::origins::Origins;
pub(crate) use self::rates::Rates;
use super::call::Class;

/// The rules that an operator sets with flags.
pub(crate) struct Access {
    pub(crate) keys: Keys,
    pub(crate) origins: Origins,
    pub(crate) rates: Option<Rates>,
}

impl Access {
    /// The answer to a request that is to go no further: a refusal, or leave for a browser to call.
    pub(super) fn intercept<B>(
        &self,
        request: &Request<B>,
        class: Class,
        peer: IpAddr,
    ) -> Option<Response> {
        // A browser sends no key with a preflight.
        if let Some(answer) = self.origins.preflight(request) {
            return Some(answer);
        }
        // Before the keys, so that guessing them is limited too.
        if let (Some(rates), Class::Read | Class::Write) = (&self.rates, class)
            && let Some(refusal) = rates.refusal(request.headers(), peer)
        {
            return Some(refusal);
        }
        let origin = if class == Class::Write { self.origins.check_write(request) } else { Ok(()) };
        let checked = origin.and_then(|()| self.keys.check(request.headers(), class));
        checked.err().map(IntoResponse::into_response)
    }
}
