//! Seeded random grids: every format and every way of saving it gives the same map, and no damage
//! to a file gets anything but an answer.

use fastrand::Rng;

use crate::harness::Server;
use crate::writers::{IMAGE_FORMATS, LINE_FORMATS, NESTED_FORMATS, Walls};

fn random_walls(random: &mut Rng, most: usize) -> Walls {
    let (width, height) = (random.usize(1..=most), random.usize(1..=most));
    let share = random.f32();
    Walls { width, height, cells: (0..width * height).map(|_| random.f32() < share).collect() }
}

fn picture(walls: &Walls) -> String {
    walls.lines([".", "#"], "").trim_end().replace('\n', "/")
}

#[test]
fn every_format_gives_the_same_map() {
    let server = Server::start();
    for seed in 0..24 {
        let walls = random_walls(&mut Rng::with_seed(seed), if seed < 20 { 6 } else { 140 });
        for (_, write) in LINE_FORMATS.iter().chain(&NESTED_FORMATS).chain(&IMAGE_FORMATS) {
            server.reads(write(&walls), &[], &picture(&walls));
        }
    }
}

fn saved_by_an_editor(text: &str, random: &mut Rng) -> Vec<u8> {
    let text = text.replace('\n', ["\n", "\r\n", "\r", "\r\r\n"][random.usize(..4)]);
    let text = if random.bool() { format!("\u{feff}{text}") } else { text };
    match random.u8(..4) {
        0 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

#[test]
fn the_way_a_file_is_saved_makes_no_difference() {
    let server = Server::start();
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let walls = random_walls(random, 9);
        for (name, write) in LINE_FORMATS {
            let padding = match name {
                "csv" | "csv, quoted" => ["", ",", ",,,", " "][random.usize(..4)],
                "csv, semicolons" => ["", ";", ";;"][random.usize(..3)],
                _ => ["", " ", "\t"][random.usize(..3)],
            };
            let mut text =
                ["", "\n\n", "The keep, level 1\n", "# My map\n\n"][random.usize(..4)].to_owned();
            for line in String::from_utf8(write(&walls)).unwrap().lines() {
                text +=
                    &format!("{line}{padding}\n{}", if random.u8(..8) == 0 { "\n" } else { "" });
            }
            text += ["", "\n\n", "\u{1a}"][random.usize(..3)];
            server.reads(saved_by_an_editor(&text, random), &[], &picture(&walls));
        }
        let (_, write) = NESTED_FORMATS[seed as usize % NESTED_FORMATS.len()];
        server.reads(
            saved_by_an_editor(&String::from_utf8(write(&walls)).unwrap(), random),
            &[],
            &picture(&walls),
        );
    }
}

/// Dropping a damaged row as if it were a title would be a silent misread.
#[test]
fn a_slip_in_any_row_is_refused() {
    let server = Server::start();
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        let (width, height) = (random.usize(4..9), random.usize(3..6));
        let walls =
            Walls { width, height, cells: (0..width * height).map(|_| random.bool()).collect() };
        let (cells, separator) =
            [([".", "#"], ""), (["0", "1"], ""), (["0", "1"], ","), (["0", "1"], " ")]
                [random.usize(..4)];
        let mut rows: Vec<Vec<&str>> = walls
            .cells
            .chunks(width)
            .map(|row| row.iter().map(|&wall| cells[usize::from(wall)]).collect())
            .collect();
        let y = [0, height - 1, random.usize(..height)][random.usize(..3)];
        match random.u8(..4) {
            0 => drop(rows[y].pop()),
            1 => rows[y].push(cells[0]),
            slip => rows[y][random.usize(..width)] = if slip == 2 { "x" } else { "ab" },
        }
        let text = rows.iter().map(|row| row.join(separator)).collect::<Vec<_>>().join("\n");
        let reply = server.upload(&text, &[]);
        assert_eq!(
            (reply.status, reply.json()["line"].as_u64()),
            (422, Some(y as u64 + 1)),
            "{text}\n{}",
            reply.text()
        );
    }
}

#[test]
fn a_damaged_file_gets_a_map_or_a_refusal() {
    let server = Server::with(&["--max-cells", "100000"]);
    let inserts: [&[u8]; 10] =
        [b"99999999999", b"-1", b"\"", b"[", b"]", b"<", b"\n", b"\xFF", "é".as_bytes(), b"1e308"];
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let walls = random_walls(random, 6);
        for (name, write) in LINE_FORMATS.iter().chain(&NESTED_FORMATS).chain(&IMAGE_FORMATS) {
            let mut file = write(&walls);
            let place = random.usize(..file.len());
            match random.u8(..4) {
                0 => file.truncate(place),
                1 => file[place] = random.u8(..),
                2 => drop(file.remove(place)),
                _ => {
                    drop(file.splice(
                        place..place,
                        inserts[random.usize(..inserts.len())].iter().copied(),
                    ))
                }
            }
            let reply = server.upload(&file, &[]);
            assert!(
                [200, 201, 400, 413, 422].contains(&reply.status),
                "seed {seed}, {name}: {}",
                reply.text()
            );
        }
    }
}
