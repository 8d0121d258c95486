package com.acme.shop.__feature__;

import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.acme.shop.common.Money;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest(__Feature__Controller.class)
class __Feature__ControllerTest {
    @Autowired
    private MockMvc mvc;

    @MockitoBean
    private __Feature__Service service;

    @Test
    void showsTheTotal() throws Exception {
        when(service.total("lamp")).thenReturn(new Money(3750));

        mvc.perform(get("/api/__feature__/lamp"))
                .andExpect(status().isOk())
                .andExpect(header().string("Cache-Control", "no-store"))
                .andExpect(jsonPath("$.totalCents").value(3750));
    }

    @Test
    void answersNotFound() throws Exception {
        when(service.total("sofa")).thenThrow(new NoSuchElementException("sofa"));

        mvc.perform(get("/api/__feature__/sofa")).andExpect(status().isNotFound());
    }

    @Test
    void readsADecimalPrice() throws Exception {
        mvc.perform(post("/api/__feature__?name=lamp&price=12.50&quantity=3")).andExpect(status().isCreated());

        verify(service).create("lamp", new Money(1250), 3);
    }

    @Test
    void refusesAZeroQuantity() throws Exception {
        mvc.perform(post("/api/__feature__?name=lamp&price=12.50&quantity=0")).andExpect(status().isBadRequest());
    }
}
