//! Compares the server with bare axum handlers under wrk, on loopback, in one run.
//!
//! `cargo bench --bench http [-- short|paths|batch]` needs `wrk`, and `movingai/brc202d.map` with
//! its scenarios in the folder that `GRIDROUTE_DATA` names (default `../shared/data`).

#[path = "http/bare.rs"]
mod bare;
#[path = "http/load.rs"]
mod load;

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use load::Load;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAP: &str = "brc202d";
const ROUNDS: usize = 5;

/// The real program, killed when dropped.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start() -> Result<Self> {
        let mut process = Command::new(env!("CARGO_BIN_EXE_gridroute"))
            .args(["--listen", "127.0.0.1:0", "--store", "memory", "--log", "warn"])
            // No `maps` folder here, so no other index is built meanwhile.
            .current_dir(env!("CARGO_TARGET_TMPDIR"))
            .stdout(Stdio::piped())
            .spawn()?;
        let mut output = BufReader::new(process.stdout.take().ok_or("no output")?);
        let mut server = Self { process, url: String::new() };
        let mut line = String::new();
        output.read_line(&mut line)?;
        server.url =
            line.trim().strip_prefix("listening on ").ok_or("the server did not start")?.to_owned();
        Ok(server)
    }

    fn upload(&self, client: &ureq::Agent, map: &[u8]) -> Result<()> {
        let address = format!("{}/maps/{MAP}", self.url);
        client.put(&address).send(map)?;
        loop {
            let summary: Value =
                serde_json::from_reader(client.get(&address).call()?.into_body().into_reader())?;
            if summary["index"] != "building" {
                println!("{MAP}: index {}", summary["index"]);
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn post(client: &ureq::Agent, url: &str, body: &str) -> Result<Vec<u8>> {
    Ok(client.post(url).send(body)?.into_body().read_to_vec()?)
}

/// Each scenario's start and goal, shortest first.
fn scenarios(text: &str) -> Result<Vec<Value>> {
    let scenario = |line: &str| {
        let numbers = line.split_whitespace().skip(4).take(4).map(str::parse);
        match numbers.collect::<std::result::Result<Vec<i32>, _>>()?[..] {
            [x, y, goal_x, goal_y] => Ok(json!({"start": [x, y], "goal": [goal_x, goal_y]})),
            _ => Err(format!("not a scenario: {line}").into()),
        }
    };
    text.lines().skip(1).filter(|line| !line.is_empty()).map(scenario).collect()
}

fn evenly_spaced(scenarios: &[Value], count: usize) -> Vec<Value> {
    (0..count).map(|i| scenarios[i * scenarios.len() / count].clone()).collect()
}

/// The bare handler goes through the blocking pool and gives the server's own replies, ready-made.
fn single_routes(title: &str, server: &Server, routes: Vec<Value>, target: u32) -> Result<()> {
    let (client, url) = (client(), format!("{}/path", server.url));
    let mut replies = Vec::new();
    for mut route in routes {
        route["map"] = MAP.into();
        replies.push((route.to_string(), post(&client, &url, &route.to_string())?));
    }
    let mean_bytes = replies.iter().map(|(_, reply)| reply.len()).sum::<usize>() / replies.len();
    let load = Load::cycling(replies.iter().map(|(request, _)| request.as_str()))?;
    let bare = bare::Server::start(replies)?;

    // Rounds alternate, so that a change in the machine's load falls on both.
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push((load.rate(&url)?, load.rate(&bare.url("/ready-made"))?));
    }
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let percent = |round: usize| 100.0 * rounds[round].0 / rounds[round].1;
    let (real_rate, bare_rate) = rounds[ROUNDS / 2];
    println!(
        "{title}, {mean_bytes} bytes a reply: {real_rate:.0}/s, bare {bare_rate:.0}/s: {:.0}% \
         (median; rounds {:.0}% to {:.0}%; target {target}% or more)",
        percent(ROUNDS / 2),
        percent(0),
        percent(ROUNDS - 1),
    );
    Ok(())
}

/// One client sends one batch at a time, as a game loop does.
fn batch(server: &Server, routes: Vec<Value>) -> Result<()> {
    let request = json!({"map": MAP, "output": "none", "queries": routes}).to_string();
    let (client, url) = (client(), format!("{}/paths", server.url));
    let bare = bare::Server::start(vec![(request.clone(), post(&client, &url, &request)?)])?;
    let timed = |url: &str| -> Result<(f64, Vec<u8>)> {
        let began = Instant::now();
        let reply = post(&client, url, &request)?;
        Ok((began.elapsed().as_secs_f64() * 1e6, reply))
    };

    let cores = std::thread::available_parallelism()?.get() as f64;
    let mut samples: [Vec<f64>; 4] = Default::default();
    for _ in 0..300 {
        let (whole, reply) = timed(&url)?;
        let reply: Value = serde_json::from_slice(&reply)?;
        let results = reply["results"].as_array().ok_or("no results")?;
        let searches: f64 = results.iter().filter_map(|result| result["elapsed_us"].as_f64()).sum();
        // The searches count as if they were spread perfectly, so any unevenness is overhead.
        let figures = [
            whole,
            whole - searches / cores,
            timed(&bare.url("/typed"))?.0,
            timed(&bare.url("/ready-made"))?.0,
        ];
        samples.iter_mut().zip(figures).for_each(|(sample, figure)| sample.push(figure));
    }
    let [whole, overhead, typed, ready_made] = samples.map(|mut sample| {
        sample.sort_by(f64::total_cmp);
        sample[sample.len() / 2]
    });
    println!(
        "1,000 cost-only routes: {whole:.0} µs, {overhead:.0} µs of it not search; a bare handler that reads and writes \
         the same JSON takes {typed:.0} µs: {:.2}x (target 1.5x or less); one that only moves the bytes, {ready_made:.0} µs",
        overhead / typed,
    );
    Ok(())
}

fn main() -> Result<()> {
    let data = PathBuf::from(std::env::var_os("GRIDROUTE_DATA").unwrap_or("../shared/data".into()));
    let file = data.join(format!("movingai/{MAP}.map"));
    if !file.exists() {
        println!("skipped: {} does not exist; set GRIDROUTE_DATA", file.display());
        return Ok(());
    }
    let scenarios = scenarios(&std::fs::read_to_string(file.with_extension("map.scen"))?)?;
    let server = Server::start()?;
    server.upload(&client(), &std::fs::read(file)?)?;

    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let wanted = |part| filter.as_ref().is_none_or(|filter| filter == part);
    if wanted("short") {
        single_routes("short routes", &server, scenarios.iter().take(50).cloned().collect(), 80)?;
    }
    if wanted("paths") {
        single_routes("whole paths", &server, evenly_spaced(&scenarios, 200), 85)?;
    }
    if wanted("batch") {
        batch(&server, evenly_spaced(&scenarios, 1000))?;
    }
    Ok(())
}
