//! What every store must do, and helpers for the tests of each.

use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::core::{Cell, Edit, Movement, Rect};

pub(super) fn open_ground(side: usize) -> Map {
    Map::from_rows(&vec![".".repeat(side); side], &[], Movement::default()).unwrap()
}

pub(super) fn put(name: &str, expected: Option<u64>, map: &Map) -> Write {
    let save = Save {
        map: map.clone(),
        base: None,
        patches: Vec::new(),
        versions: 1,
        lifetime: None,
        file: None,
    };
    Write { name: name.to_owned(), expected, save: Some(save) }
}

pub(super) fn fork(name: &str, source: Head, map: &Map) -> Write {
    let write = put(name, None, map);
    Write { save: write.save.map(|save| Save { base: Some(source), ..save }), ..write }
}

/// Blocks a cell of `map`, and gives the write that does the same.
pub(super) fn block(name: &str, head: Head, map: &mut Map, x: i32, y: i32) -> Write {
    let patch = Patch {
        edits: vec![Edit { area: Rect::new(x, y, 1, 1), cell: Cell::Blocked }],
        ..Patch::default()
    };
    *map = map.patched(&patch).unwrap();
    let save = fork(name, head, map).save.map(|save| Save { patches: vec![patch], ..save });
    Write { name: name.to_owned(), expected: Some(head.version), save }
}

pub(super) fn delete(name: &str, head: Head) -> Write {
    Write { name: name.to_owned(), expected: Some(head.version), save: None }
}

pub(super) async fn saved(store: &dyn Store, write: Write) -> Head {
    store.commit(write).await.unwrap().unwrap()
}

async fn on_every_store(test: impl AsyncFn(&dyn Store)) {
    let folder = TempDir::new().unwrap();
    for location in [Path::new("memory"), &folder.path().join("maps.db")] {
        let store = open(location).unwrap().store;
        test(&*store).await;
        store.close().await;
    }
}

#[tokio::test]
async fn a_write_drafted_from_another_version_is_a_conflict() {
    on_every_store(async |store| {
        let mut map = open_ground(4);
        let first = saved(store, put("m", None, &map)).await;
        let second = saved(store, block("m", first, &mut map, 0, 0)).await;
        for stale in [
            put("m", None, &map),
            block("m", first, &mut map, 1, 1),
            delete("m", first),
            delete("n", first),
        ] {
            assert_eq!(store.commit(stale).await, Err(StoreError::Conflict));
        }
        assert_eq!(store.commit(delete("m", second)).await, Ok(None));
    })
    .await;
}

#[tokio::test]
async fn versions_are_consecutive_and_never_reused() {
    on_every_store(async |store| {
        let mut map = open_ground(4);
        let first = saved(store, put("m", None, &map)).await;
        let other = saved(store, put("other", None, &map)).await;
        let mut three_requests = block("m", first, &mut map, 0, 0);
        three_requests.save.as_mut().unwrap().versions = 3;
        let patched = saved(store, three_requests).await;
        assert_eq!((first.version, other.version, patched.version), (1, 1, 4));

        store.commit(delete("m", patched)).await.unwrap();
        store.commit(delete("other", other)).await.unwrap();
        assert_eq!(saved(store, put("m", None, &map)).await.version, 5);
    })
    .await;
}
