package com.acme.shop.__feature__;

import com.acme.shop.common.Money;
import jakarta.validation.constraints.Positive;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/__feature__")
public class __Feature__Controller {
    record Total(String name, long totalCents) {}

    private final __Feature__Service service;

    __Feature__Controller(__Feature__Service service) {
        this.service = service;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    void create(@RequestParam String name, @RequestParam Money price, @RequestParam @Positive int quantity) {
        service.create(name, price, quantity);
    }

    @GetMapping("/{name}")
    Total total(@PathVariable String name) {
        return new Total(name, service.total(name).cents());
    }
}
