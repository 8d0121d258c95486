//! The application and its database agree on the name, the user and the password.

use regex_lite::Regex;

use super::address;
use super::app::App;
use super::checks::{DATASOURCE, Fault, UNCHECKED};
use super::layout;
use super::module::{HostRun, Module};
use super::run::Run;
use super::service::Service;
use super::survey::Survey;
use super::variables::is_known;
use super::vocabulary::{WORDS, mentions};
use crate::policy::compose::{DatasourcePair, Engine, OneOrMany};
use crate::source::Place;
use crate::workspace::{POLICY_FILE, path};

/// The last segment of a URL's path.
const DATABASE_PATTERN: &str = r"://[^?;]*/([^/?;@]+)(?:[?;]|$)";
const INIT_FOLDER: &str = "/docker-entrypoint-initdb.d";

/// What one run asks of its database.
struct Login<'a> {
    pair: &'a DatasourcePair,
    place: Place,
    url: String,
    database: Option<String>,
    user: Option<String>,
    password: Option<String>,
}

impl<'a> Login<'a> {
    fn of(run: &Run, pair: &'a DatasourcePair) -> Option<Self> {
        let url = run.text(&pair.url_property)?;
        let in_url =
            |pattern: Option<&str>| Some(Regex::new(pattern?).ok()?.captures(&url)?.get(1)?.as_str().to_owned());
        // What is set on the pool overrules what is set on the data source.
        let property = |name: &Option<String>| {
            let name = name.as_deref()?;
            name.rsplit_once('.')
                .and_then(|(source, last)| run.text(&format!("{source}.hikari.{last}")))
                .or_else(|| run.text(name))
        };
        let is_created = url.to_lowercase().contains("createdatabaseifnotexist=true");
        Some(Self {
            pair,
            place: run.place_of(&pair.url_property)?.clone(),
            database: in_url(pair.database_pattern.as_deref().or(Some(DATABASE_PATTERN))).filter(|_| !is_created),
            user: in_url(pair.username_pattern.as_deref()).or_else(|| property(&pair.username_property)),
            password: in_url(pair.password_pattern.as_deref()).or_else(|| property(&pair.password_property)),
            url,
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.url, &self.user, &self.password) == (&other.url, &other.user, &other.password)
    }

    fn engine(&self, service: &Service) -> Option<&'a Engine> {
        self.pair.engines.iter().find(|it| service.image().is_some_and(|image| image.is_one_of(it.images.as_slice())))
    }

    fn leads_by_name(&self, service: &Service) -> bool {
        self.engine(service).is_some() && address::all_in(&self.url).iter().any(|it| service.answers_to(&it.host))
    }

    /// Those with the first of `candidates`, unless it agrees with one of them.
    fn faults(&self, run: &str, candidates: &[&Service], survey: &Survey<'_>, module: &Module) -> Vec<Fault> {
        let all: Vec<_> = candidates.iter().map(|service| self.disagreements(service, survey, module)).collect();
        let found = all.first().filter(|_| !all.iter().any(Vec::is_empty)).into_iter().flatten();
        found.map(|it| Fault::new(&DATASOURCE, &self.place, &format!("{run} {it}"), format!("{run}, {it}."))).collect()
    }

    fn disagreements(&self, service: &Service, survey: &Survey<'_>, module: &Module) -> Vec<String> {
        let Some(engine) = self.engine(service) else { return Vec::new() };
        let given = |names: &Option<OneOrMany<String>>| {
            names.as_ref()?.as_slice().iter().find_map(|name| Some((name.clone(), service.variable(name)?)))
        };
        let is_superuser = self.user.is_some() && self.user == engine.superuser;
        let (database, user) = (given(&engine.database_env), given(&engine.username_env));
        let is_other_user = is_superuser || self.user.as_deref().zip(user.as_ref()).is_some_and(|(a, b)| a != b.1);
        let mut found = Vec::new();
        for (what, ours, theirs) in [
            ("database", self.database.as_ref().filter(|name| !WORDS.built_in_databases.contains(name)), database),
            ("user", self.user.as_ref().filter(|_| !is_superuser), user),
        ] {
            if let (Some(ours), Some((variable, theirs))) = (ours, theirs)
                && ours != theirs
                && is_known(ours)
                && is_known(theirs)
                && !may_be_created(ours, service, survey, module)
            {
                let name = &service.name;
                found.push(format!(
                    "the application asks for the {what} {ours:?}, but {variable} of the service {name} is {theirs:?}"
                ));
            }
        }
        let ours = self.password.as_deref().unwrap_or_default();
        let theirs = given(&engine.password_env).map(|(_, value)| value).unwrap_or_default();
        let is_lifted = |name: &String| name.ends_with("PASSWORD_FILE") || name.ends_with("AUTH_METHOD");
        let can_tell = engine.password_env.is_some()
            && !is_other_user
            && !service.has_hidden_variables
            && !service.environment.keys().any(is_lifted);
        if can_tell && is_known(ours) && is_known(theirs) && ours != theirs {
            let (ours, theirs) = match (ours, theirs) {
                ("", _) => ("no", "one"),
                (_, "") => ("a", "none"),
                _ => ("one", "another"),
            };
            found.push(format!("the application has {ours} password, but the service {} has {theirs}", service.name));
        }
        found
    }
}

/// Whether an init script, or a job beside the database, may make a database or a user called `name`.
fn may_be_created(name: &str, service: &Service, survey: &Survey<'_>, module: &Module) -> bool {
    let scripts_may = |source: &str| {
        let scripts = survey.files.iter().filter(|it| layout::may_be_init_script(it) && path::is_within(it, source));
        let text = |file: &str| (survey.read)(file).ok().flatten().unwrap_or_default().to_lowercase();
        let texts: Vec<_> = scripts.map(|file| without_tables(file, text(file))).collect();
        // What is packed or not here may hold anything.
        texts.is_empty() || texts.iter().any(|it| it.contains('\u{fffd}') || mentions(it, &name.to_lowercase()))
    };
    let is_script = |source: &str, target: &str| target.starts_with(INIT_FOLDER) || layout::may_be_init_script(source);
    let may = |it: &Service| {
        it.mounts().any(|(source, target)| is_script(source, target) && scripts_may(source))
            || ["command", "entrypoint", "post_start"].iter().any(|key| it.says(key, name))
    };
    let is_job = |other: &&Service| other.depends_on(service) && other.node.get("build").is_none();
    let is_list =
        |variable: &str| variable.contains("DATABASES") || variable.contains("MULTIPLE") || variable.contains("DBS");
    let has_scripts = service.mounts().any(|(source, target)| is_script(source, target));
    ["build", "configs"].iter().any(|key| service.node.get(key).is_some())
        || service
            .environment
            .iter()
            .any(|(variable, it)| (has_scripts || is_list(variable)) && mentions(&it.value, name))
        || may(service)
        || survey.all_for(&module.folder).filter(is_job).any(may)
}

/// A script in lower case without the SQL that makes or fills a table, which may be called as a database is.
fn without_tables(file: &str, text: String) -> String {
    if !layout::has_extension(file, &["sql"]) || text.contains('\u{fffd}') {
        return text;
    }
    let code = text.lines().filter(|line| !line.trim_start().starts_with("--")).collect::<Vec<_>>().join("\n");
    let is_of_table = |statement: &&str| match statement.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        ["insert" | "update" | "delete" | "truncate", ..] => true,
        ["create" | "alter" | "drop", kind, ..] => ["table", "index", "unique", "view", "sequence"].contains(&kind),
        _ => false,
    };
    code.split(';').filter(|statement| !is_of_table(statement)).collect::<Vec<_>>().join(";")
}

pub fn in_container(survey: &Survey<'_>, app: &App<'_>, services: &[Service]) -> Vec<Fault> {
    let logins = survey.settings.datasources.iter().filter_map(|pair| Login::of(&app.run, pair));
    let faults = |login: Login<'_>| {
        let candidates: Vec<_> = services.iter().filter(|service| login.leads_by_name(service)).collect();
        login.faults(&format!("in the service {}", app.service.name), &candidates, survey, app.module)
    };
    logins.filter(|_| app.doubt.is_none()).flat_map(faults).collect()
}

pub fn on_host(survey: &Survey<'_>, module: &Module) -> Vec<Fault> {
    let mut faults = Vec::new();
    for pair in survey.settings.datasources {
        let mut judged: Vec<(Login<'_>, Vec<&Service>, Vec<Fault>)> = Vec::new();
        for run in module.known_runs() {
            if let Some(login) = Login::of(&run.run, pair).filter(|it| !judged.iter().any(|other| it.is_like(&other.0)))
            {
                let candidates = reached(&login, run, survey, module);
                let found = login.faults("on the host", &candidates, survey, module);
                judged.push((login, candidates, found));
            }
        }
        // Where a profile sets it right, the plain configuration is not the one that developers use.
        let has_plain = module.known_runs().next().is_some_and(|plain| plain.run.text(&pair.url_property).is_some());
        if let [(_, first, _), others @ ..] = &judged[..]
            && has_plain
            && others.iter().any(|(_, services, found)| {
                found.is_empty() && services.first().is_some_and(|it| first.iter().any(|one| one.name == it.name))
            })
        {
            judged.remove(0);
        }
        faults.extend(judged.into_iter().flat_map(|(.., found)| found));
    }
    faults
}

/// The databases that `login` may lead to from the host, the likeliest first.
fn reached<'a>(login: &Login<'_>, run: &HostRun, survey: &'a Survey<'_>, module: &Module) -> Vec<&'a Service> {
    let dial = run.dials.iter().find(|dial| dial.place.to_string() == login.place.to_string());
    let all = || survey.all_for(&module.folder);
    // With no container that could set other credentials, the name of a service is taken at its word.
    let is_alone = all().all(|it| it.node.get("build").is_none() && it.node.get("depends_on").is_none());
    let leads_to = |service: &Service| {
        let mut addresses = dial.into_iter().flat_map(|dial| &dial.addresses);
        let is_published =
            addresses.any(|it| survey.settings.is_host(&it.host) && it.port.is_some_and(|it| service.publishes(it)));
        (login.engine(service).is_some() && is_published) || (is_alone && login.leads_by_name(service))
    };
    let mut candidates = survey.nearest(&module.folder, leads_to);
    let chosen = run.run.list("spring.docker.compose.profiles.active");
    if candidates.iter().any(|service| service.is_started_with(&chosen)) {
        candidates.retain(|service| service.is_started_with(&chosen));
    }
    if run.has_boot_support && all().any(|it| login.engine(it).is_some() && !it.is_ignored_by_boot()) {
        return Vec::new();
    }
    let files: Vec<_> = candidates.iter().map(|it| it.node.place.file.clone()).collect();
    candidates.extend(all().filter(|it| !files.is_empty() && !files.contains(&it.node.place.file) && leads_to(it)));
    candidates
}

/// A pattern that cannot be compiled finds nothing, which must not pass for agreement.
pub fn unusable_patterns(survey: &Survey<'_>) -> Vec<Fault> {
    let pairs = survey.settings.datasources.iter();
    let patterns = pairs.flat_map(|it| [&it.database_pattern, &it.username_pattern, &it.password_pattern]).flatten();
    let fault = |cause| {
        let message = format!("a pattern in compose.datasource_pairs cannot be used: {cause}");
        Fault::new(&UNCHECKED, &Place::line(POLICY_FILE, 1), "pattern", message)
    };
    patterns.filter_map(|pattern| Regex::new(pattern).err()).map(fault).collect()
}
