package com.acme.shop.__feature__;

import com.acme.shop.common.Created;
import com.acme.shop.common.Limits;
import com.acme.shop.common.Money;
import java.util.NoSuchElementException;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;

@Service
public class __Feature__Service {
    private final __Feature__Repository repository;
    private final ApplicationEventPublisher events;

    __Feature__Service(__Feature__Repository repository, ApplicationEventPublisher events) {
        this.repository = repository;
        this.events = events;
    }

    public void create(String name, Money price, int quantity) {
        if (quantity > Limits.MAX_QUANTITY) {
            throw new IllegalArgumentException("Too many: " + quantity);
        }
        repository.save(new __Feature__(name, price, quantity));
        events.publishEvent(new Created("__feature__", name));
    }

    public Money total(String name) {
        __Feature__ found = repository.findByName(name)
                .orElseThrow(() -> new NoSuchElementException("No __feature__ named " + name));
        return found.getPrice().times(found.getQuantity());
    }
}
