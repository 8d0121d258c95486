//! Puts the model and the client into a network namespace of their own.
//!
//! A namespace is entered by starting a process under `unshare`, and the only program at hand is the test
//! binary. So it starts itself again, for the one test that calls [`serve_job`].

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::model::{Model, Traffic};
use super::{Session, client, server};

const ENTRY_TEST: &str = "rig::tests::the_client_is_isolated";
const JOB_FOLDER: &str = "ARCHHOOK_TEST_JOB";

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub session: Session,
    pub client: PathBuf,
    pub home: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub traffic: Traffic,
    pub client: client::Run,
}

/// The child process that does `job`; the two talk through files in `folder`.
pub fn command(job: &Job, folder: &Path) -> Command {
    fs::write(folder.join("job.json"), serde_json::to_vec(job).unwrap()).unwrap();
    let mut unshare = Command::new(system_tool("unshare", "util-linux"));
    if !rustix::process::geteuid().is_root() {
        unshare.arg("--map-root-user");
    }
    unshare.arg("--net").arg(std::env::current_exe().unwrap()).args(["--exact", ENTRY_TEST]);
    unshare.env_clear().env(JOB_FOLDER, folder);
    unshare
}

pub fn run(job: &Job, folder: &Path) -> Recording {
    let child = command(job, folder).stdin(Stdio::null()).output().unwrap();
    let recording = fs::read(folder.join("recording.json")).unwrap_or_else(|_| {
        let said = [child.stdout, child.stderr].concat();
        panic!("the session did not run in its network namespace:\n{}", String::from_utf8_lossy(&said))
    });
    serde_json::from_slice(&recording).unwrap()
}

/// Does the job if this process is such a child, and says whether it was.
pub fn serve_job() -> bool {
    let Some(folder) = std::env::var_os(JOB_FOLDER).map(PathBuf::from) else { return false };
    let job: Job = serde_json::from_slice(&fs::read(folder.join("job.json")).unwrap()).unwrap();

    let devices = fs::read_to_string("/proc/self/net/dev").unwrap();
    assert_eq!(interfaces(&devices), ["lo"], "the client may only start where there is nothing but loopback");
    let loopback = Command::new(system_tool("ip", "iproute2")).args(["link", "set", "lo", "up"]).status().unwrap();
    assert!(loopback.success(), "could not bring loopback up");

    let model = Arc::new(Mutex::new(Model::new(job.session.scripts.clone())));
    let client = client::run(&job, server::start(Arc::clone(&model)));
    let traffic = std::mem::take(&mut model.lock().unwrap().traffic);
    fs::write(folder.join("recording.json"), serde_json::to_vec(&Recording { traffic, client }).unwrap()).unwrap();
    true
}

/// The names in the text of `/proc/net/dev`.
pub fn interfaces(devices: &str) -> Vec<&str> {
    devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect()
}

fn system_tool(name: &str, package: &str) -> PathBuf {
    which::which_in(name, Some("/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"), "/")
        .unwrap_or_else(|_| panic!("the real-client suite needs `{name}`: apt-get install {package}"))
}
