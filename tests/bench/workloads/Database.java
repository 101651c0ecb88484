import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** Loads a small shop into an in-memory H2 database, then updates and queries it. The argument is the number of orders. */
public class Database {
    public static void main(String[] args) throws SQLException {
        int orders = Integer.parseInt(args[0]), customers = orders / 10;
        Random random = new Random(1);
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop");
             Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE customer(id INT PRIMARY KEY, name VARCHAR(40), city VARCHAR(20))");
            statement.execute("CREATE TABLE purchase(id INT PRIMARY KEY, customer INT REFERENCES customer, price DECIMAL(9,2))");
            connection.setAutoCommit(false);
            PreparedStatement customer = connection.prepareStatement("INSERT INTO customer VALUES(?, ?, ?)");
            for (int id = 0; id < customers; id++) update(customer, id, "name " + random.nextInt(), "city " + random.nextInt(50));
            PreparedStatement purchase = connection.prepareStatement("INSERT INTO purchase VALUES(?, ?, ?)");
            for (int id = 0; id < orders; id++) {
                update(purchase, id, random.nextInt(customers), random.nextInt(100000) / 100.0);
                if (id % 100 == 0) connection.commit();
            }
            PreparedStatement discount = connection.prepareStatement("UPDATE purchase SET price = price * 0.9 WHERE customer = ?");
            for (int round = 0; round < customers / 4; round++) update(discount, random.nextInt(customers));
            connection.commit();
            long digest = 0;
            for (int city = 0; city < 10; city++)
                digest += digest(statement.executeQuery("SELECT name, SUM(price), COUNT(*) FROM customer c JOIN purchase p "
                    + "ON p.customer = c.id WHERE city LIKE '%" + city + "' GROUP BY name ORDER BY 2 DESC, 1"));
            System.out.println(digest);
        }
    }

    static void update(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        statement.executeUpdate();
    }

    static long digest(ResultSet rows) throws SQLException {
        long digest = 0;
        while (rows.next()) digest = digest * 31 + (rows.getString(1) + rows.getString(2) + rows.getInt(3)).hashCode();
        return digest;
    }
}
