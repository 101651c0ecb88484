import java.beans.Expression;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import javax.xml.crypto.dsig.Transform;
import javax.xml.crypto.dsig.TransformService;

/** The stack walks and package checks of a security manager, on the JDKs that still have one. */
@SuppressWarnings("removal")
public class Guarded {
    static String attempt(PrivilegedAction<String> action) {
        try {
            return action.run();
        } catch (SecurityException e) {
            return e.getMessage();
        }
    }

    static String readHome() {
        return System.getProperty("user.home");
    }

    public static void main(String[] args) throws Exception {
        try {
            System.setSecurityManager(new SecurityManager());
        } catch (UnsupportedOperationException e) {
            System.out.println("no security manager");
            return;
        }
        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        PrivilegedAction<String> readSeparator = () -> System.getProperty("file.separator");
        System.out.println(attempt(Guarded::readHome));
        System.out.println(attempt(() -> AccessController.doPrivileged((PrivilegedAction<String>) Guarded::readHome)));
        System.out.println(attempt(() -> AccessController.doPrivileged(readSeparator)));
        System.out.println(attempt(() -> AccessController.doPrivileged(readSeparator, nothing)));

        // A module of the platform loader names classes of its own concealed packages.
        System.out.println(TransformService.getInstance(Transform.ENVELOPED, "DOM").getAlgorithm());
        // Enough calls for reflection to generate an accessor for the trampoline of java.beans.
        for (int i = 0; i < 20; i++) {
            System.out.print(new Expression("abcdefghijklmnopqrst", "charAt", new Object[] {i}).getValue());
        }
    }
}
