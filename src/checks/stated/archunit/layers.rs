//! `layeredArchitecture` and `onionArchitecture`, as one clause for each thing that they demand.

use super::words::{self, Read, Steps, unknown};
use crate::checks::stated::rule::{Clause, Subject, Test};

const ONION: [(&str, &str); 3] = [
    ("domainModels", "domain model"),
    ("domainServices", "domain service"),
    ("applicationServices", "application service"),
];
const ADAPTER: &str = "adapter";

#[derive(Default)]
struct Layers {
    /// Each with whether it may be empty.
    defined: Vec<(String, Test, bool)>,
    demands: Vec<Demand>,
    ignored: Vec<Test>,
    only_between_layers: bool,
    are_optional: bool,
    /// What may lie outside every layer, if the rule asks.
    outside: Option<Test>,
}

struct Demand {
    layer: String,
    /// It limits who uses the layer, not what the layer uses.
    is_inward: bool,
    allowed: Vec<String>,
}

pub fn clauses(mut steps: Steps<'_, '_>, is_onion: bool) -> Read<Vec<Clause>> {
    let mut layers = Layers::default();
    while let Ok(step) = steps.next() {
        let name = || words::names(step.arguments.get(..1).unwrap_or_default())?.pop().ok_or_else(|| unknown(step));
        match step.name.as_str() {
            "consideringAllDependencies" => {}
            "consideringOnlyDependenciesInLayers" => layers.only_between_layers = true,
            "consideringOnlyDependenciesInAnyPackage" => {
                let inside = words::packages(&step.arguments)?;
                layers.ignored.push(Test::All(vec![inside.clone().origin(), inside.owner()]).negated());
            }
            "layer" | "optionalLayer" => {
                layers.define(name()?, words::packages(&steps.next()?.arguments)?, step.name != "layer");
            }
            "whereLayer" => {
                let demand = steps.next()?;
                if !demand.name.starts_with("may") {
                    return Err(unknown(demand));
                }
                layers.demands.push(Demand {
                    layer: name()?,
                    is_inward: demand.name.contains("BeAccessed"),
                    allowed: words::names(&demand.arguments)?,
                });
            }
            "ignoreDependency" => layers.ignored.push(words::dependency(step)?),
            "withOptionalLayers" => layers.are_optional = true,
            "ensureAllClassesAreContainedInArchitecture" => layers.outside = Some(Test::always(false)),
            "ensureAllClassesAreContainedInArchitectureIgnoring" => {
                layers.outside = Some(words::packages(&step.arguments)?);
            }
            ADAPTER if is_onion => {
                layers.define(format!("{} {ADAPTER}", name()?), words::packages(&step.arguments[1..])?, false);
            }
            word => {
                let (_, ring) =
                    ONION.iter().find(|(known, _)| *known == word && is_onion).ok_or_else(|| unknown(step))?;
                layers.define((*ring).to_owned(), words::packages(&step.arguments)?, false);
            }
        }
    }
    if is_onion {
        layers.demand_onion();
    }
    let named = || layers.demands.iter().flat_map(|demand| demand.allowed.iter().chain([&demand.layer]));
    if !is_onion && named().any(|name| layers.defined.iter().all(|(known, ..)| known != name)) {
        return Err("a layer is defined where archhook does not see it".into());
    }
    Ok(layers.clauses())
}

impl Layers {
    fn define(&mut self, name: String, test: Test, is_optional: bool) {
        self.defined.retain(|(known, ..)| *known != name);
        self.defined.push((name, test, is_optional));
    }

    fn demand_onion(&mut self) {
        let adapters: Vec<String> =
            self.defined.iter().map(|it| it.0.clone()).filter(|name| name.ends_with(ADAPTER)).collect();
        for (at, (_, ring)) in ONION.iter().enumerate() {
            let outer = ONION[at + 1..].iter().map(|(_, name)| (*name).to_owned());
            self.demands.push(Demand {
                layer: (*ring).to_owned(),
                is_inward: true,
                allowed: outer.chain(adapters.clone()).collect(),
            });
        }
        self.demands.extend(adapters.into_iter().map(|layer| Demand { layer, is_inward: true, allowed: Vec::new() }));
    }

    fn among(&self, is_wanted: impl Fn(&String) -> bool) -> Test {
        Test::Any(self.defined.iter().filter(|(name, ..)| is_wanted(name)).map(|(_, test, _)| test.clone()).collect())
    }

    fn clauses(mut self) -> Vec<Clause> {
        let clause = |that, fault, says| Clause { subject: Subject::Classes, that, fault, needs_subject: false, says };
        let any_layer = self.among(|_| true);
        if self.only_between_layers {
            self.ignored.push(Test::All(vec![any_layer.clone().origin(), any_layer.clone().owner()]).negated());
        }
        let counts = Test::Any(self.ignored.clone()).negated();
        let mut clauses = Vec::new();
        for Demand { layer, is_inward, allowed } in &self.demands {
            let (own, others) = (
                self.among(|name| name == layer),
                self.among(|name| name == layer || allowed.contains(name)).negated(),
            );
            let listed =
                if allowed.is_empty() { "no other layer".to_owned() } else { format!("only {}", allowed.join(", ")) };
            clauses.push(if *is_inward {
                let fault = Test::All(vec![Test::All(vec![own, Test::Imported]).owner(), counts.clone()]).depends();
                clause(others, fault, format!("the layer {layer} may be used by {listed}"))
            } else {
                clause(
                    own,
                    Test::All(vec![others.owner(), counts.clone()]).depends(),
                    format!("the layer {layer} may use {listed}"),
                )
            });
        }
        for (name, test, _) in self.defined.iter().filter(|(.., is_optional)| !is_optional && !self.are_optional) {
            let says = format!("the layer {name} may not be empty");
            clauses.push(Clause { needs_subject: true, ..clause(test.clone(), Test::always(false), says) });
        }
        clauses.extend(
            self.outside
                .map(|outside| clause(outside.negated(), any_layer.negated(), "every class lies in a layer".into())),
        );
        clauses
    }
}
