//! Load from wrk.

use std::io::Write;
use std::process::Command;

use tempfile::NamedTempFile;

use super::Result;

/// A wrk script that posts some bodies in turn.
pub struct Load(NamedTempFile);

impl Load {
    pub fn cycling<'a>(bodies: impl Iterator<Item = &'a str>) -> Result<Self> {
        let bodies: String = bodies.map(|body| format!("[==[{body}]==],\n")).collect();
        let mut script = NamedTempFile::new()?;
        write!(
            script,
            r#"local requests, turn = {{ {bodies} }}, 0
            function init()
              for i, body in ipairs(requests) do requests[i] = wrk.format("POST", nil, nil, body) end
            end
            function request()
              turn = turn % #requests + 1
              return requests[turn]
            end"#
        )?;
        Ok(Self(script))
    }

    /// Loads the server, which is process `pid`, over 64 connections.
    pub fn run(&self, url: &str, pid: u32) -> Result<Rates> {
        let cpu_before = cpu_seconds(pid);
        let output = Command::new("wrk")
            .args(["--threads", "1", "--connections", "64", "--duration", "1s", "--script"])
            .arg(self.0.path())
            .arg(url)
            .output()
            .map_err(|error| format!("cannot run wrk: {error}"))?;
        let cpu = cpu_seconds(pid).zip(cpu_before).map(|(after, before)| after - before);
        let report = String::from_utf8(output.stdout)?;
        let all_answered = !report.contains("Non-2xx") && !report.contains("Socket errors");
        let count = report.lines().find_map(|line| line.split_once(" requests in "));
        let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:"));
        let (Some((count, _)), Some(rate), true) = (count, rate, all_answered) else {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("wrk failed:\n{report}{complaint}").into());
        };
        let count: f64 = count.trim().parse()?;
        Ok(Rates { a_second: rate.trim().parse()?, a_cpu_second: cpu.map(|cpu| count / cpu) })
    }
}

/// Answers in a unit of time.
pub struct Rates {
    pub a_second: f64,
    /// Steadier where other work shares the machine. Only on Linux.
    pub a_cpu_second: Option<f64>,
}

/// A process's user and system time, which Linux counts in hundredths of a second.
fn cpu_seconds(pid: u32) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().ok().map(|ticks| ticks / 100.0)).sum()
}
