package com.acme;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Notes in what setting the body of a method runs. */
final class Witness {
    record Visit(Thread thread, String transaction, boolean isInTransaction) {}

    static final List<Visit> VISITS = new CopyOnWriteArrayList<>();
    static volatile boolean failsOnce;

    private Witness() {}

    static void note() {
        VISITS.add(new Visit(
                Thread.currentThread(),
                TransactionSynchronizationManager.getCurrentTransactionName(),
                TransactionSynchronizationManager.isActualTransactionActive()));
        if (failsOnce && VISITS.size() == 1) {
            throw new IllegalStateException("not yet");
        }
    }
}
