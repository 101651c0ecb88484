import java.util.ArrayList;
import java.util.List;

public class Leak {
    static class Session {
        final byte[] data = new byte[4096];
    }

    static final List<Session> sessions = new ArrayList<>();

    static void serve(int request) {
        byte[] scratch = new byte[512];
        Session session = new Session();
        session.data[0] = scratch[request % 512];
        sessions.add(session);
    }

    public static void main(String[] args) {
        int requests = args.length > 0 ? Integer.parseInt(args[0]) : Integer.MAX_VALUE;
        for (int request = 0; request < requests; request++) {
            serve(request);
        }
        System.out.println("served " + sessions.size());
    }
}
