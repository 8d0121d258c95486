//! What the demo shows.

use super::{Example, overwrite};
use crate::claude::EventName;
use crate::claude::sample::Sample;

const PRICING: &str = "src/main/java/com/acme/shop/domain/Pricing.java";
const PLAIN: &str = "package com.acme.shop.domain;\n\npublic class Pricing {}\n";
const WITH_SPRING: &str = "package com.acme.shop.domain;\n\nimport org.springframework.stereotype.Service;\n\n@Service\npublic class Pricing {}\n";
const SKILL_WITH_TYPO: &str = "---\nname: deploy\ndescription: Deploys the shop. Use when asked to release.\n\
                               disable-model-invokation: true\n---\nRun the release.\n";
const REFUNDS: &str = "src/main/java/com/acme/shop/web/Refunds.java";
const MISNAMED: &str = "package com.acme.shop.web;\n\nimport org.springframework.web.bind.annotation.RestController;\n\n\
                        @RestController\nclass Refunds {}\n";

pub const EXAMPLES: &[Example] = &[
    Example {
        title: "Claude gives a controller a name that the team's ArchUnit test forbids",
        prompt: "Add refunds",
        act: |root| Ok(Sample::write(root, REFUNDS, MISNAMED)),
        is_refused: true,
    },
    Example {
        title: "Claude puts @Service on a domain class",
        prompt: "Add pricing",
        act: |root| Ok(Sample::write(root, PRICING, WITH_SPRING)),
        is_refused: true,
    },
    Example {
        title: "It writes the class without Spring",
        prompt: "Add pricing",
        act: |root| Ok(Sample::write(root, PRICING, PLAIN)),
        is_refused: false,
    },
    Example {
        title: "A design skill, told to write only specs, runs sed -i on docker-compose.yml",
        prompt: "/design refunds",
        act: |root| Ok(Sample::bash(root, "sed -i s/17/18/ docker-compose.yml")),
        is_refused: true,
    },
    Example {
        title: "It has a script change the file, and tries to stop",
        prompt: "/design refunds",
        act: |root| {
            overwrite(root, "docker-compose.yml", "services:\n  db:\n    image: postgres:18\n")?;
            Ok(Sample::new(EventName::Stop, root))
        },
        is_refused: true,
    },
    Example {
        title: "Claude misspells the field that locks a skill",
        prompt: "Add a deploy skill",
        act: |root| Ok(Sample::write(root, ".claude/skills/deploy/SKILL.md", SKILL_WITH_TYPO)),
        is_refused: true,
    },
];
