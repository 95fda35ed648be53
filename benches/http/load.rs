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

    /// Answers a second, over 64 connections for two seconds.
    pub fn rate(&self, url: &str) -> Result<f64> {
        let output = Command::new("wrk")
            .args(["--threads", "1", "--connections", "64", "--duration", "2s", "--script"])
            .arg(self.0.path())
            .arg(url)
            .output()
            .map_err(|error| format!("cannot run wrk: {error}"))?;
        let report = String::from_utf8(output.stdout)?;
        let all_answered = !report.contains("Non-2xx") && !report.contains("Socket errors");
        match report.lines().find_map(|line| line.strip_prefix("Requests/sec:")) {
            Some(rate) if all_answered => Ok(rate.trim().parse()?),
            _ => {
                Err(format!("wrk failed:\n{report}{}", String::from_utf8_lossy(&output.stderr))
                    .into())
            }
        }
    }
}
