use super::{check, check_switches};
use crate::checks::Action;
use crate::checks::trial::Trial;

const FILE: &str = "src/main/java/shop/Billing.java";
const KOTLIN_FILE: &str = "src/main/kotlin/shop/Billing.kt";
const IMPORTS: &str = "package shop;
import org.springframework.transaction.annotation.*;
import org.springframework.scheduling.annotation.*;
import org.springframework.cache.annotation.*;
import org.springframework.retry.annotation.Retryable;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.client.*;
";
const ENABLING: &str = "package shop;\n@EnableAsync @EnableCaching @EnableRetry class Config {}\n";

fn class(members: &str) -> String {
    let fields = "OrderRepository orders; KafkaTemplate<String, String> kafka; RestTemplate rest;";
    format!("{IMPORTS}@Service public class Billing {{\n{fields}\n{members}\n}}\n")
}

/// The codes of all that is said, with a space between them.
fn codes(file: &str, before: Option<&str>, after: &str, config: &str) -> String {
    let trial = Trial::new("", "").change(file, before, Some(after)).change(
        "src/main/java/shop/Config.java",
        None,
        Some(config),
    );
    let verdict = trial.judge(check, Action::Write);
    assert_eq!(verdict.unchecked, [""; 0]);
    let said = [verdict.reasons(), verdict.for_model].concat().join("\n");
    said.lines().filter_map(|line| line.strip_suffix(')')?.rsplit('(').next()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_all(expected: &str, all: &[&str]) {
    for members in all {
        assert_eq!(codes(FILE, None, &class(members), ENABLING), expected, "{members}");
    }
}

#[test]
fn an_annotation_that_no_proxy_reaches_is_refused() {
    assert_all(
        "proxy-unreachable",
        &[
            "@Transactional private void a() {}",
            "@Async static void a() {}",
            "@Cacheable(\"c\") public final int a() { return 1; }",
            "@PreAuthorize(\"x\")\r\nprivate void a() {}",
            "@jakarta.transaction.Transactional private void a() {}",
            "static class Inner { @Retryable private void a() {} }",
        ],
    );
    assert_all(
        "",
        &[
            "@Transactional void a() {} @Transactional protected void b() {}",
            "@Scheduled(fixedRate = 1) private void a() {}",
            "/* @Transactional */ private void a() { String s = \"@Async\"; }",
            "@my.Transactional private void a() {}",
            "@interface Async {} @Async private void a() {}",
            "class Inner implements Api { @Transactional public final void a() {} }",
            "// archhook:allow woven by the agent jar\n@Timed\n@Transactional\nprivate void a() {}",
            "@Transactional private void a() { unfinished(",
        ],
    );
}

#[test]
fn a_call_within_the_class_is_refused_only_where_it_loses_something() {
    assert_all(
        "proxy-self-call",
        &[
            "void a() { b(); } @Async void b() {}",
            "void a(List<String> all) { all.forEach(this::b); } @Async void b(String it) {}",
            "void a() { helper(); } private void helper() { if (x) this.b(1); } @Async void b(int n) {} void b() {}",
            "int a() { return x ? b() + 1 : 0; } @Cacheable(\"c\") int b() { return 1; }",
            "void a() { try { b(); } finally {} } @Retryable void b() {}",
            "void a(String s) { b(s); } @Async void b(String s) {} void b(Long n) {}",
            "@Transactional void a() { b(); } @Transactional(propagation = Propagation.REQUIRES_NEW) void b() {}",
            "@Scheduled void a() { b(); } @Transactional void b() { orders.save(x); orders.delete(y); }",
            "@Transactional void a() { b(); } @Transactional(propagation = Propagation.NOT_SUPPORTED) void b() {}",
            "@Scheduled private void a() { b(); } @Async void b() {}",
            "void a() { throw new Failure(b()); } @Cacheable(\"c\") int b() { return 1; }",
            "void a() { sum += b(); } @Cacheable(\"c\") int b() { return 1; }",
            "void a() { all.stream().flatMap(it -> b(it)); } @Cacheable(\"c\") Stream<A> b(A it) { return null; }",
            "@CacheEvict(\"c\") void a() { b(); } @CacheEvict({\"c\", \"d\"}) void b() {}",
        ],
    );
    assert_all(
        "",
        &[
            "Billing self; void a() { self.b(); } @Async void b() {}",
            "@Async void a() { helper(); } void helper() { b(); } @Async void b() {}",
            "void a() { pool.submit(() -> b()); } @Async void b() {}",
            "void a(Long n) { b(n); } @Async void b(String s) {} void b(Long n) {}",
            "void a() { b(other()); } @Async void b(String s) {} void b(Long n) {}",
            "@Retryable void b(int n) { b(n - 1); }",
            "@ApplicationModuleListener void a(Paid event) { b(); } @Async void b() {}",
            "@Async void a() { helper(); } @SneakyThrows protected void helper() { b(); } @Async void b() {}",
            "@CacheEvict(\"c\") void a() { b(); } @CacheEvict(cacheNames = \"c\") void b() {}",
            "@Scheduled void a() { b(); } @Transactional void b() { if (z) orders.save(x); else orders.delete(y); }",
            "@CachePut(\"c\") int a() { return b(); } @Cacheable(\"c\") int b() { return 1; }",
            "void a() { b(); } @PreAuthorize(\"x\") void b() {}",
            "@Transactional void a() { b(); } @Transactional(readOnly = true) void b() {}",
            "void a() { b(); } @Transactional void b() { orders.save(x); orders.delete(y); }",
            "@Scheduled void a() { b(); } @Transactional void b() { orders.save(x); }",
            "class Inner extends Base { void a() { b(other()); } @Async void b(Order it) {} }",
        ],
    );
}

#[test]
fn weaving_or_a_missing_switch_leaves_nothing_to_lose() {
    let (private, self_call) =
        (class("@Transactional private void a() {}"), class("void a() { b(); } @Async void b() {}"));
    assert_eq!(
        codes(FILE, None, &private, "@EnableTransactionManagement(mode = AdviceMode.ASPECTJ) class Config {}"),
        ""
    );
    assert_eq!(codes(FILE, None, &self_call, "import a.EnableAsync;\n// @EnableAsync\nclass Config {}"), "");
    assert_eq!(codes("src/test/java/shop/BillingTest.java", None, &private, ENABLING), "");
}

#[test]
fn kotlin_is_held_to_the_same() {
    for (members, expected) in [
        ("@Transactional\nprivate fun a() {}", "proxy-unreachable"),
        ("@Transactional\nfun a() {}", ""),
        ("fun a() {\nb()\n}\n@Async\nfun b(n: Int = 1) {}", "proxy-self-call"),
        ("fun a(other: Billing) {\nwith(other) { b() }\n}\n@Async\nfun b() {}", ""),
        ("fun Mailer.a() {\nb()\n}\n@Async\nfun b() {}", ""),
        ("fun a(b: () -> Unit) {\nb()\n}\n@Async\nfun b() {}", ""),
        ("fun a() {\nfun b() {}\nb()\n}\n@Async\nfun b() {}", ""),
        ("companion object { const val A = 1 }\nfun a() = runCatching { b() }\n@Async\nfun b() {}", "proxy-self-call"),
        ("@Async\nprivate fun a() {}\ndata class D(val n: Int) { fun x() = 1 }", "proxy-unreachable"),
        ("fun a(ids: List<Long>) = ids.map { orders.findById(it) }", "query-in-loop"),
        ("@Transactional\nfun a() {\nkafka.send(\"t\", \"1\")\n}", "remote-call-in-transaction"),
    ] {
        let fields = "private val orders: OrderRepository, private val kafka: KafkaTemplate<String, String>";
        let text = format!("{}@Service\nclass Billing({fields}) {{\n{members}\n}}\n", IMPORTS.replace(';', ""));
        assert_eq!(codes(KOTLIN_FILE, None, &text, ENABLING), expected, "{members}");
    }
}

#[test]
fn an_old_fault_stays_old_when_it_moves_or_is_renamed_and_hides_no_new_one() {
    let old = class("@Transactional private void a() {}");
    for (members, expected) in [
        ("int n;\n\n@Transactional\nprivate void a() { n++; }", ""),
        ("@Transactional private void renamed() {}", ""),
        ("@Transactional private void a() {} @Transactional private void b() {}", "proxy-unreachable"),
        ("private void a() {} @Transactional private void b() {}", "proxy-unreachable"),
        ("@Transactional private void a() {} @Transactional private void added() {}", "proxy-unreachable"),
        ("private void a() {} @Transactional private void added() {}", "proxy-unreachable"),
    ] {
        assert_eq!(codes(FILE, Some(&old), &class(members), ENABLING), expected, "{members}");
    }
    let quoted = |name: &str| format!("{IMPORTS}class Billing {{\n@Transactional\nprivate fun `{name}`() {{}}\n}}\n");
    assert_eq!(codes(KOTLIN_FILE, None, &quoted("save order now"), ENABLING), "proxy-unreachable");
    assert_eq!(codes(KOTLIN_FILE, Some(&quoted("save order")), &quoted("save order now"), ENABLING), "");
}

#[test]
fn what_does_not_parse_makes_no_old_fault_new_and_is_told_at_stop() {
    let (broken, mended) = (class("@Async private void a() { <<<<<<< {"), class("@Async private void a() {}"));
    assert_eq!(codes(FILE, Some(&broken), &mended, ENABLING), "");
    assert_eq!(codes(FILE, Some(&broken), &class("@Async private void other() {}"), ENABLING), "proxy-unreachable");
    let verdict = Trial::new("", "").change(FILE, None, Some(&broken)).judge(check, Action::Swept);
    assert_eq!(verdict.unchecked, [format!("{FILE}: it does not parse")]);
}

#[test]
fn a_supertype_or_an_annotation_of_the_projects_own_is_read() {
    let calling = |head: &str, mark: &str| {
        format!(
            "{IMPORTS}class Billing {head} {{ {mark} public void a(A it) {{ b(it.id()); }} @Async void b(Long id) {{}} }}"
        )
    };
    for (other, head, mark, refusals) in [
        ("class Other { void c() {} }", "extends Other", "", 1),
        ("class Other { void b(String name) {} }", "extends Other", "", 0),
        ("class Other extends Library {}", "extends Other", "", 0),
        ("interface Other { void a(A it); }", "implements Other", "", 1),
        ("interface Other { @Async void a(A it); }", "implements Other", "", 0),
        ("@Async @interface Other {}", "", "@Other", 0),
    ] {
        let trial = Trial::new("", "").change(FILE, None, Some(&calling(head, mark)));
        let trial = trial.change("src/main/java/shop/Other.java", None, Some(&format!("{IMPORTS}{other}")));
        let verdict = trial.change("src/main/java/shop/Config.java", None, Some(ENABLING)).judge(check, Action::Write);
        assert_eq!(verdict.refusals.len(), refusals, "{other}");
    }
}

#[test]
fn a_remote_call_earns_advice_only_inside_a_transaction() {
    assert_all(
        "remote-call-in-transaction",
        &[
            "@Transactional void a() { kafka.send(\"t\", \"1\"); }",
            "@Transactional(readOnly = true) void a() { b(); } private void b() { this.rest.getForObject(u, String.class); }",
        ],
    );
    assert_all(
        "",
        &[
            "void a() { kafka.send(\"t\", \"1\"); } @Transactional void b() {}",
            "@Transactional void a() { afterCommit(() -> kafka.send(\"t\", \"1\")); }",
            "@Transactional(\"kafkaManager\") void a() { kafka.send(\"t\", \"1\"); }",
            "@Transactional(propagation = Propagation.NOT_SUPPORTED) void a() { rest.delete(u); }",
        ],
    );
}

#[test]
fn a_client_without_a_timeout_earns_advice() {
    assert_all(
        "http-no-timeout",
        &[
            "@Bean RestTemplate a() { return new RestTemplate(); }",
            "RestClient client = RestClient.create();",
            "@Bean RestClient a(RestClient.Builder builder) { return builder.baseUrl(u).build(); }",
            "Billing(RestTemplateBuilder builder) { rest = builder.build(); }",
        ],
    );
    assert_all(
        "",
        &[
            "@Bean RestTemplate a(RestTemplateBuilder builder) { return builder.readTimeout(t).build(); }",
            "@Bean RestTemplate a(Factory made) { return new RestTemplate(made); }",
        ],
    );
}

#[test]
fn a_query_for_each_element_earns_advice() {
    assert_all(
        "query-in-loop",
        &[
            "void a() { for (Line line : lines) { Long id = line.id(); orders.findById(id); } }",
            "void a() { ids.stream().map(orders::findById).toList(); }",
            "void a() { for (int i = 0; i < ids.size(); i++) orders.findById(ids.get(i)); }",
        ],
    );
    assert_all(
        "",
        &[
            "void a() { for (Order it : orders.findAll()) { orders.save(it); } }",
            "void a() { for (List<Long> part : parts) { orders.findAllById(part); } }",
            "void a() { for (State it : State.values()) { orders.countByState(it); } }",
            "void a() { for (int page = 0; page < last; page++) orders.findAll(PageRequest.of(page, 9)); }",
            "void a() { for (int n : all) {} maybe.map(id -> orders.findById(id)); }",
        ],
    );
}

#[test]
fn a_wait_on_a_shared_pool_earns_advice() {
    assert_all(
        "blocking-on-shared-pool",
        &[
            "void a() { CompletableFuture.supplyAsync(() -> rest.getForObject(u, String.class)); }",
            "void a() { all.parallelStream().forEach(it -> b(it)); } void b(Order it) { orders.save(it); }",
            "Executor pool = Executors.newCachedThreadPool(); void a() { pool.execute(() -> orders.count()); }",
        ],
    );
    assert_all(
        "",
        &[
            "void a() { CompletableFuture.supplyAsync(() -> orders.count(), pool); }",
            "void a() { all.parallelStream().map(it -> it.total()); orders.count(); }",
        ],
    );
}

#[test]
fn a_handler_that_ignores_its_caller_earns_advice_where_another_does_not() {
    let checking = "@GetMapping Order b(@PathVariable Long id, Principal who) { return orders.findByIdAndOwner(id, who.getName()); }";
    let loading = "@DeleteMapping public void a(@PathVariable Long id) { orders.deleteById(id); }";
    assert_all("no-ownership-check", &[&format!("{checking}\n{loading}")]);
    assert_all("", &[loading, &format!("{checking}\n@PreAuthorize(\"x\") {loading}")]);
}

#[test]
fn an_id_is_followed_into_the_service_and_anyone_may_read_what_only_its_owner_changes() {
    let service = "package shop;\nclass Sales { OrderRepository orders;
        Order mine(Long id, String who) { return orders.findByIdAndOwner(id, who); }
        Order any(Long id) { return orders.findById(id); } }";
    let advice = |checking: &str, careless: &str| {
        let members = format!(
            "Sales sales; @{checking}Mapping Order b(@PathVariable Long id, Principal who) {{ return sales.mine(id, who.getName()); }}
            @{careless}Mapping Order a(@PathVariable Long id) {{ return sales.any(id); }}"
        );
        let trial = Trial::new("", "").change(FILE, None, Some(&class(&members)));
        trial.change("src/main/java/shop/Sales.java", None, Some(service)).judge(check, Action::Write).for_model.len()
    };
    assert_eq!([advice("Get", "Put"), advice("Get", "Get"), advice("Put", "Get")], [1, 1, 0]);
}

#[test]
fn the_policy_sets_each_level() {
    let judged = |level: &str, action| {
        let trial = Trial::new(&format!(r#"{{"levels": {{"proxy-unreachable": "{level}"}}}}"#), "");
        let verdict = trial.change(FILE, None, Some(&class("@Async private void a() {}"))).judge(check, action);
        [verdict.refusals.len(), verdict.questions.len(), verdict.for_model.len()]
    };
    assert_eq!(
        ["refuse", "ask", "advise", "off"].map(|it| judged(it, Action::Write)),
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0; 3]]
    );
    assert_eq!(["refuse", "advise"].map(|it| judged(it, Action::Swept)), [[1, 0, 0], [0; 3]]);
}

#[test]
fn a_first_use_that_nothing_enables_is_told() {
    let scheduled = class("@Scheduled(fixedRate = 1) void a() {}");
    let told = |before| {
        Trial::new("", "")
            .change(FILE, before, Some(&scheduled))
            .judge(check_switches, Action::Swept)
            .for_model
            .concat()
    };
    assert!(told(None).contains("@EnableScheduling"));
    assert_eq!(told(Some(&scheduled)), "");
}
