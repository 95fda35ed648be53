//! A lock for each name, which exists only while it is wanted.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

type Gate = tokio::sync::Mutex<()>;

#[derive(Default)]
pub(super) struct Gates(Mutex<HashMap<String, Weak<Gate>>>);

impl Gates {
    pub(super) async fn hold(&self, name: &str) -> OwnedMutexGuard<()> {
        self.find_or_make(name).lock_owned().await
    }

    fn find_or_make(&self, name: &str) -> Arc<Gate> {
        let mut gates = self.0.lock();
        if let Some(gate) = gates.get(name).and_then(Weak::upgrade) {
            return gate;
        }
        // The table grows only if the gates in use fill it.
        if gates.len() == gates.capacity() {
            gates.retain(|_, gate| gate.strong_count() > 0);
        }
        let gate = Arc::default();
        gates.insert(name.to_owned(), Arc::downgrade(&gate));
        gate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_held_gate_stays_shut_while_unused_ones_are_forgotten() {
        let gates = Gates::default();
        let _held = gates.hold("m").await;
        for other in 0..1000 {
            drop(gates.hold(&other.to_string()).await);
        }
        assert!(gates.find_or_make("m").try_lock().is_err());
        assert!(gates.0.lock().len() < 20);
    }
}
