package com.acme.shop.domain;

public record Order(long id, int quantity) {}
