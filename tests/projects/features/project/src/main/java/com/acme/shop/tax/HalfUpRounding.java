package com.acme.shop.tax;

/** Named only in META-INF/services. */
public class HalfUpRounding implements Rounding {
    @Override
    public long divide(long dividend, long divisor) {
        return (dividend + divisor / 2) / divisor;
    }
}
