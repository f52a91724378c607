package shop;

/** What delivery costs. */
public class Shipping {
    private static final int FREE_FROM = 50;
    private static final int BASE_COST = 4;
    private static final int INCLUDED_KILOS = 5;
    private static final int COST_PER_EXTRA_KILO = 2;

    /** Standard delivery is free for a large order. Express is never free, and costs double. */
    public int cost(int orderTotal, int kilos, boolean express) {
        if (orderTotal >= FREE_FROM && !express) {
            return 0;
        }
        int extraKilos = Math.max(0, kilos - INCLUDED_KILOS);
        int cost = BASE_COST + extraKilos * COST_PER_EXTRA_KILO;
        return express ? cost * 2 : cost;
    }
}
