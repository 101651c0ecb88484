import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys Shop in Tomcat, sends it requests that leak in the way that the first argument names, and dumps itself. */
public class InTomcat {
    static Context deploy(Tomcat tomcat, Path application) {
        Context context = tomcat.addContext("", application.toString());
        context.getServletContext().setAttribute("context", context);
        Tomcat.addServlet(context, "shop", "Shop");
        context.addServletMappingDecoded("/", "shop");
        return context;
    }

    public static void main(String[] args) throws Exception {
        Path application = Files.createTempDirectory(Path.of("").toAbsolutePath(), "shop");
        Path classes = Files.createDirectories(application.resolve("WEB-INF/classes"));
        for (String name : new String[] {"Shop.class", "Shop$Tracer.class"}) {
            Files.copy(InTomcat.class.getResourceAsStream(name), classes.resolve(name));
        }
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(new File(application + "-base").getPath());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getHost();
        tomcat.start();
        URL url = new URL("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/" + args[0]);
        boolean redeploys = args[0].equals("redeploy");
        Context context = deploy(tomcat, application);
        for (int i = 0; i < (redeploys ? 8 : 200); i++) {
            url.openStream().close();
            if (!redeploys) continue;
            tomcat.getHost().removeChild(context);
            context = deploy(tomcat, application);
        }
        Dumper.dump(args[1]);
        Runtime.getRuntime().halt(0);
    }
}
