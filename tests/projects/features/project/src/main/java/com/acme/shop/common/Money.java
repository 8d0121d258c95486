package com.acme.shop.common;

public record Money(long cents) {
    public Money times(int factor) {
        return new Money(cents * factor);
    }
}
