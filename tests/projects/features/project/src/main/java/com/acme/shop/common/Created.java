package com.acme.shop.common;

public record Created(String feature, String name) {}
