package com.acme.shop.common;

public final class Limits {
    /** Inlined by javac into the services. */
    public static final int MAX_QUANTITY = 100;

    private Limits() {}
}
