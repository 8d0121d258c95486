package com.acme.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.acme.shop.audit.AuditRepository;
import com.acme.shop.common.Money;
import com.acme.shop.pricing.Quotes;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.test.web.servlet.MockMvc;

@SpringBootTest
@AutoConfigureMockMvc
class ShopApplicationTest {
    @Autowired
    private MockMvc mvc;

    @Autowired
    private Quotes quotes;

    @Autowired
    private AuditRepository audit;

    @Test
    void discountsBulkOrders() {
        assertThat(quotes.quote(new Money(100), 9).total()).isEqualTo(new Money(900));
        assertThat(quotes.quote(new Money(100), 10).total()).isEqualTo(new Money(900));
    }

    @Test
    void quotesInTheConfiguredCurrencyAndZone() {
        assertThat(quotes.quote(new Money(100), 1)).isEqualTo(new Quotes.Quote(new Money(100), "EUR", "Europe/Berlin"));
    }

    @Test
    void auditsWhatIsCreated() throws Exception {
        mvc.perform(post("/api/stock?name=desk&price=80&quantity=1")).andExpect(status().isCreated());
        mvc.perform(post("/api/stock?name=chair&price=35&quantity=4")).andExpect(status().isCreated());

        assertThat(audit.namesIn("stock")).containsExactly("chair", "desk");
    }
}
