import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;

/** H2 on a file: concurrent transactions, then queries after the database has been closed and opened again. */
public class Bank {
    static final String URL = "jdbc:h2:./bank;LOCK_TIMEOUT=60000";
    static final int CLIENTS = 4;

    static void deposit(int client, int count) {
        try (Connection connection = DriverManager.getConnection(URL);
                PreparedStatement insert = connection.prepareStatement("INSERT INTO entry VALUES (?, ?, ?, ?)")) {
            connection.setAutoCommit(false);
            for (int i = 0; i < count; i++) {
                insert.setInt(1, i * CLIENTS + client);
                insert.setInt(2, i % 7);
                insert.setDouble(3, i * 31 % 1000 / 4.0);
                insert.setString(4, "note é" + Integer.toHexString(i * 7919));
                insert.execute();
                if (i % 50 == 9) {
                    connection.rollback();
                } else if (i % 10 == 9) {
                    connection.commit();
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static void print(Statement statement, String query) {
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    System.out.print(rows.getString(i) + "\t");
                }
                System.out.println();
            }
        } catch (SQLException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) throws SQLException {
        int count = 300 * Integer.parseInt(args[0]);
        try (Connection connection = DriverManager.getConnection(URL)) {
            connection.createStatement().execute("""
                DROP ALL OBJECTS;
                CREATE TABLE account (id INT PRIMARY KEY, name VARCHAR) AS
                  SELECT x, 'account ' || x FROM SYSTEM_RANGE(0, 6);
                CREATE TABLE entry (id INT PRIMARY KEY, account INT REFERENCES account, amount DECIMAL(10, 2),
                  note VARCHAR);
                CREATE INDEX ON entry (note)""");
            IntStream.range(0, CLIENTS).parallel().forEach(client -> deposit(client, count));
        }
        try (Connection connection = DriverManager.getConnection(URL)) {
            Statement statement = connection.createStatement();
            print(statement, "SELECT name, COUNT(*), SUM(amount), MEDIAN(amount), MAX(note) FROM entry "
                    + "JOIN account ON account.id = entry.account GROUP BY name ORDER BY name");
            print(statement, "SELECT id, RANK() OVER (ORDER BY amount DESC) FROM entry ORDER BY 2, 1 LIMIT 9");
            print(statement, "SELECT COUNT(*), RAWTOHEX(HASH('SHA-256', LISTAGG(note) WITHIN GROUP (ORDER BY id))) "
                    + "FROM entry WHERE note REGEXP 'a.$'");
            print(statement, "SELECT 1 / (id - id) FROM entry");
        }
    }
}
