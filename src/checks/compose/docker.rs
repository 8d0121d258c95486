//! Asks Docker which containers there are.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::service::HostPort;
use crate::policy::compose::OneOrMany;
use crate::workspace::{process, text};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// A container of this project, as `docker compose ps` describes it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Container {
    pub name: String,
    pub service: String,
    pub state: String,
    pub health: Option<String>,
    pub exit_code: Option<i64>,
    #[serde(default)]
    labels: serde_json::Value,
}

/// Any running container, as `docker ps` describes it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Running {
    pub names: String,
    #[serde(default)]
    ports: String,
}

impl Container {
    /// Whether `docker compose run` made it for a single command.
    pub fn is_one_off(&self) -> bool {
        self.labels.as_str().is_some_and(|labels| labels.contains("com.docker.compose.oneoff=True"))
    }

    pub fn has_ended(&self) -> bool {
        ["exited", "dead"].contains(&self.state.as_str())
    }
}

impl Running {
    /// From text such as `0.0.0.0:5432->5432/tcp, 9000/tcp`.
    pub fn host_ports(&self) -> impl Iterator<Item = HostPort> {
        self.ports.split(',').filter_map(|mapping| {
            let (binding, inside) = mapping.trim().split_once("->")?;
            HostPort::parse(binding, inside.split_once('/').map_or("tcp", |(_, protocol)| protocol))
        })
    }
}

/// Those of `files`, or with none, of the files that Compose finds in `dir`.
pub fn project_containers(dir: &Path, files: &[String]) -> Result<Vec<Container>> {
    let named = files.iter().flat_map(|file| ["-f", file]);
    ask(
        dir,
        "`docker compose ps`",
        &["compose"].into_iter().chain(named).chain(["ps", "-a", "--format", "json"]).collect::<Vec<_>>(),
    )
}

pub fn running_containers(dir: &Path) -> Result<Vec<Running>> {
    ask(dir, "`docker ps`", &["ps", "--format", "{{json .}}"])
}

/// Older versions print one array, newer ones an object a line.
fn ask<T: DeserializeOwned>(dir: &Path, command: &str, args: &[&str]) -> Result<Vec<T>> {
    let output = match process::capture(Command::new("docker").args(args).current_dir(dir), &[], TIME_LIMIT) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => bail!("docker is not on PATH"),
        done => done.with_context(|| command.to_owned())?,
    };
    if !output.status.success() {
        let complaint = text::decode(&output.stderr);
        let cause = complaint.lines().find(|line| !line.trim().is_empty() && !line.contains("level=warning"));
        // Compose quotes the line of `.env` that it stumbles over.
        bail!("{command} failed: {}", cause.unwrap_or("no reason given").split('"').next().unwrap_or_default().trim());
    }
    let mut all = Vec::new();
    for found in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Option<OneOrMany<T>>>() {
        match found.ok().with_context(|| format!("{command} did not print a list of containers"))?.unwrap_or_default() {
            OneOrMany::Many(several) => all.extend(several),
            OneOrMany::One(one) => all.push(one),
        }
    }
    Ok(all)
}
