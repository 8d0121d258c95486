package com.acme.shop.tax;

import java.util.ServiceLoader;

public interface Rounding {
    long divide(long dividend, long divisor);

    static Rounding load() {
        return ServiceLoader.load(Rounding.class).findFirst().orElseThrow();
    }
}
