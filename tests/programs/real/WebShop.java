import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on a loopback port, serving several clients at once, each with its own session. */
public class WebShop {
    static final int CLIENTS = 8;

    @SuppressWarnings("serial")
    public static class Cart extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int price = Integer.parseInt(request.getReader().readLine());
            if (price % 13 == 0) {
                response.sendError(HttpServletResponse.SC_CONFLICT, "sold out");
                return;
            }
            Integer before = (Integer) request.getSession().getAttribute("total");
            int total = price + (before == null ? 0 : before);
            request.getSession().setAttribute("total", total);
            response.getWriter().print((total + " ").repeat(price % 5 * 1000 + 1));
        }
    }

    static String shop(int port, int customer, int requests) throws IOException, InterruptedException {
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY)
                .cookieHandler(new CookieManager()).build();
        int refused = 0;
        long checksum = 0;
        for (int i = 0; i < requests; i++) {
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/cart"))
                    .POST(HttpRequest.BodyPublishers.ofString("" + (customer * 100 + i))).build();
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == HttpServletResponse.SC_OK) {
                checksum = 31 * checksum + response.body().hashCode();
            } else {
                refused++;
            }
        }
        return "customer " + customer + ": " + refused + " refused, checksum " + checksum;
    }

    public static void main(String[] args) throws Exception {
        int requests = 15 * Integer.parseInt(args[0]);
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setPort(0);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "cart", new Cart());
        context.addServletMappingDecoded("/cart", "cart");
        tomcat.start();

        ExecutorService pool = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<String>> receipts = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                int customer = i;
                receipts.add(pool.submit(() -> shop(connector.getLocalPort(), customer, requests)));
            }
            for (Future<String> receipt : receipts) {
                System.out.println(receipt.get());
            }
        } finally {
            pool.shutdown();
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
