package com.acme;

import static com.acme.Witness.VISITS;

import java.lang.reflect.Method;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.transaction.support.TransactionTemplate;

/** Says for each argument, such as {@code Async_Private}, whether the code does what it promises. */
@Configuration
@EnableAutoConfiguration
@EnableAsync
@EnableCaching
@EnableMethodSecurity
@EnableResilientMethods
public class Proof {
    public static void main(String[] names) throws Exception {
        try (var context = start("spring.flyway.enabled=false")) {
            for (String name : names) {
                String[] parts = name.split("_");
                boolean works = switch (parts[0]) {
                    case "Flyway" -> hasOrders("spring.flyway.locations=classpath:" + parts[1] + "/db/migration");
                    case "Profile" -> hasOrders("spring.profiles.active=" + parts[1]);
                    default -> hasEffect(context, parts[0], Class.forName("com.acme." + name));
                };
                System.out.println("[" + name + " works: " + works + "]");
            }
        }
    }

    private static GenericApplicationContext start(String property) {
        return (GenericApplicationContext)
                new SpringApplicationBuilder(Proof.class)
                        .run("--logging.level.root=off", "--spring.main.banner-mode=off", "--" + property);
    }

    private static boolean hasOrders(String property) {
        try (var context = start(property)) {
            context.getBean(JdbcTemplate.class).execute("select * from orders");
            return true;
        } catch (RuntimeException failure) {
            System.out.println(failure);
            return false;
        }
    }

    private static boolean hasEffect(GenericApplicationContext context, String effect, Class<?> type) throws Exception {
        context.registerBean(type.getName(), type);
        Object bean;
        try {
            bean = context.getBean(type.getName());
        } catch (RuntimeException failure) {
            System.out.println(failure);
            return false;
        }
        Method run = type.getDeclaredMethod("run");
        VISITS.clear();
        Witness.failsOnce = effect.equals("Retry");
        if (effect.equals("NewTransaction")) {
            var outer = new TransactionTemplate(context.getBean(TransactionTemplate.class).getTransactionManager());
            outer.setName("outer");
            outer.executeWithoutResult(status -> returns(run, bean));
            return !"outer".equals(VISITS.get(0).transaction());
        }
        boolean returned = returns(run, bean);
        return switch (effect) {
            case "Transaction" -> VISITS.get(0).isInTransaction();
            case "NoTransaction" -> !VISITS.get(0).isInTransaction();
            case "Async" -> firstVisit().thread() != Thread.currentThread();
            case "Cache" -> returns(run, bean) && VISITS.size() == 1;
            case "Retry" -> returned && VISITS.size() == 2;
            case "Security" -> !returned && VISITS.isEmpty();
            default -> throw new IllegalArgumentException(effect);
        };
    }

    private static boolean returns(Method run, Object bean) {
        try {
            run.invoke(bean);
            return true;
        } catch (ReflectiveOperationException failure) {
            return false;
        }
    }

    private static Witness.Visit firstVisit() throws InterruptedException {
        for (int waits = 0; VISITS.isEmpty() && waits < 6000; waits++) {
            Thread.sleep(10);
        }
        return VISITS.get(0);
    }
}
