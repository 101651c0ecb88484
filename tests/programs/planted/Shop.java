import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.core.StandardContext;

/** A web application with three leaks, of which a request's path picks one. */
public class Shop extends HttpServlet {
    static final byte[] CATALOGUE = new byte[1 << 20];
    static final ThreadLocal<List<byte[]>> AUDIT = ThreadLocal.withInitial(ArrayList::new);

    static final class Tracer implements ServletRequestListener {
        final byte[] buffer = new byte[100_000];
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        switch (request.getServletPath()) {
            case "/redeploy" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.flush()));
            case "/thread-local" -> AUDIT.get().add(new byte[100_000]);
            default -> ((StandardContext) getServletContext().getAttribute("context")).addApplicationEventListener(new Tracer());
        }
    }
}
