import java.util.HashMap;
import java.util.Map;

/** A shop that caches each price quote under its request number, which never comes again. Run with -Xmx20m. */
public class Leak {
    record Quote(String product, long cents, byte[] page) {}

    static class QuoteCache {
        static final Map<String, Quote> entries = new HashMap<>();

        static Quote quote(String request, String product) {
            Quote quote = entries.get(request);
            if (quote == null) {
                quote = new Quote(product, 100L * product.length(), render(product));
                entries.put(request, quote);
            }
            return quote;
        }

        static byte[] render(String product) {
            byte[] page = new byte[600];
            System.arraycopy(product.getBytes(), 0, page, 0, product.length());
            return page;
        }
    }

    public static void main(String[] args) {
        String[] products = {"tea", "rice", "lentils", "olive oil"};
        for (int request = 0; ; request++) {
            QuoteCache.quote("request-" + request, products[request % products.length]);
        }
    }
}
