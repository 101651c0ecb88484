public class Crash {
    static int length(String text) {
        return text.length();
    }

    static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    public static void main(String[] args) {
        parse("many");
        if (args.length > 0) {
            System.exit(Integer.parseInt(args[0]));
        }
        throw new IllegalArgumentException("bad \u001b[31minput", new Error("the cause"));
    }

    static class Tidy {
        public static void main(String[] args) {
            try {
                length(null);
            } finally {
                System.out.println("tidied");
            }
        }
    }
}
