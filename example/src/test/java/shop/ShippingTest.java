package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class ShippingTest {
    private final Shipping shipping = new Shipping();

    @Test
    void largeOrderShipsFree() {
        assertEquals(0, shipping.cost(80, 1, false));
    }

    @Test
    void smallOrderPaysTheBaseCost() {
        assertEquals(4, shipping.cost(20, 1, false));
    }

    @Test
    void expressIsNeverFree() {
        assertTrue(shipping.cost(80, 1, true) > 0);
    }
}
