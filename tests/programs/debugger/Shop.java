import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Shop {
    static class Order {
        final int id;
        int items;

        Order(int id, int items) {
            this.id = id;
            this.items = items;
        }
    }

    final Map<String, Integer> stock = new HashMap<>();
    int sold;

    int total(Order order) {
        int sum = 0;
        for (int i = 0; i < order.items; i++) {
            sum += price(i);
        }
        sold += order.items;
        return sum;
    }

    static int price(int position) {
        return 13 + position;
    }

    void add(String name) {
        add(name, 0);
    }

    void add(String name, int count) {
        stock.put(name, count);
    }

    public static void main(String[] args) {
        Shop shop = new Shop();
        shop.add("tea", 3);
        shop.add("rice");
        List<Order> orders = new ArrayList<>();
        for (int id = 5; id <= 8; id++) {
            orders.add(new Order(id, id - 4));
        }
        int takings = 0;
        for (Order order : orders) {
            int amount = shop.total(order);
            takings += amount;
        }
        System.out.println("takings " + takings);
    }
}
