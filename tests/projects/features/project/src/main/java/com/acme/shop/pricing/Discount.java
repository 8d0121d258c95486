package com.acme.shop.pricing;

import com.acme.shop.common.Money;

public interface Discount {
    Money apply(Money total, int quantity);
}
