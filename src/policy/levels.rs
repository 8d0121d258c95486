//! How strictly each of the Spring and git checks is held.

use schemars::JsonSchema;
use serde::Deserialize;

/// The mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[serde(alias = "Off", alias = "OFF")]
    Off,
    /// The model is told, and the call goes on.
    #[serde(alias = "Advise", alias = "ADVISE")]
    Advise,
    /// The person decides.
    #[serde(alias = "Ask", alias = "ASK")]
    Ask,
    #[serde(alias = "Refuse", alias = "REFUSE")]
    Refuse,
}

macro_rules! levels {
    ($($(#[$doc:meta])* $field:ident = $level:ident,)*) => {
        #[derive(Debug, Deserialize, JsonSchema)]
        #[serde(default, rename_all = "kebab-case", expecting = "an object")]
        pub struct Levels {
            $($(#[$doc])* pub $field: Level,)*
        }

        impl Default for Levels {
            fn default() -> Self {
                Self { $($field: Level::$level,)* }
            }
        }

        impl Levels {
            /// Each with its code.
            pub fn all(&self) -> Vec<(String, Level)> {
                vec![$((stringify!($field).replace('_', "-"), self.$field),)*]
            }
        }
    };
}

levels! {
    /// A proxy annotation on a method that no proxy reaches. Default: refuse.
    proxy_unreachable = Refuse,
    /// A call within a class that loses an annotation's effect. Default: refuse.
    proxy_self_call = Refuse,
    /// Two Flyway migrations with one version. Default: refuse.
    migration_duplicate = Refuse,
    /// A property that the project's Spring Boot has removed. Default: refuse.
    property_removed = Refuse,
    /// A change to a versioned migration that is on the default branch. Default: ask.
    migration_changed = Ask,
    /// The project's first use of an annotation that nothing enables. Default: advise.
    not_enabled = Advise,
    /// A broker send or an HTTP call inside a transaction. Default: advise.
    remote_call_in_transaction = Advise,
    /// An HTTP client without a timeout. Default: advise.
    http_no_timeout = Advise,
    /// A repository query for each element of a loop. Default: advise.
    query_in_loop = Advise,
    /// Blocking work on the common pool or an unbounded executor. Default: advise.
    blocking_on_shared_pool = Advise,
    /// A handler that loads by id with no sight of the caller. Default: advise.
    no_ownership_check = Advise,
    /// A git command that discards what the agent did not write. Default: ask.
    git_discard = Ask,
    /// A git command that skips a commit or push hook. Default: ask.
    git_skip_hook = Ask,
    /// A push to the default branch. Default: off.
    push_to_default = Off,
}
