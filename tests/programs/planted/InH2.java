import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Makes the H2 database leak until memory runs out. */
public class InH2 {
    /** The cache of parsed queries has no useful limit, and no query comes twice. */
    static void fillQueryCache() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop;QUERY_CACHE_SIZE=1000000");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR)");
            for (int id = 0; ; id++) statement.executeQuery("SELECT note FROM orders WHERE id = " + id).close();
        }
    }

    /** H2's in-memory file system keeps its files in direct buffers. */
    static void fillDirectFiles(String dump) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:nioMemFS:shop;CACHE_SIZE=256");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE pages (data VARBINARY)");
            for (int i = 0; i < 40; i++) {
                statement.execute("INSERT INTO pages SELECT CAST(SPACE(50000) AS VARBINARY) FROM SYSTEM_RANGE(1, 20)");
                statement.execute("CHECKPOINT");
            }
            Dumper.dump(dump);
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("cache")) {
            fillQueryCache();
        } else {
            fillDirectFiles(args[1]);
        }
    }
}
