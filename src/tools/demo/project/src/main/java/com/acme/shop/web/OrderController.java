package com.acme.shop.web;

import com.acme.shop.domain.Order;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    @GetMapping("/orders/latest")
    Order latest() {
        return new Order(1, 3);
    }
}
