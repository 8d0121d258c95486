package com.acme.shop.support;

import com.acme.shop.common.Money;

public final class Fixtures {
    public static final String NAME = "lamp";

    private Fixtures() {}

    public static Money price() {
        return new Money(1250);
    }
}
