import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A bare JDWP client, for what JDI cannot say. Arguments are written by their Java type, and lists with a count. */
class Wire implements AutoCloseable {
    static final byte STEP = 1, BREAKPOINT = 2, EXCEPTION = 4, CLASS_PREPARE = 8, FIELD_MODIFICATION = 21;
    static final byte ELEMENT_ACCESS = (byte) 128, ELEMENT_MODIFICATION = (byte) 129, COLLECTED = (byte) 130;
    static final byte HISTORY_END = (byte) 131, ELEMENT_MODIFIED = (byte) 132;
    static final byte SUSPEND_NONE = 0, SUSPEND_ALL = 2;

    record Location(long type, long method, long bci) {}

    record Frame(long id, Location location) {}

    record Member(long id, String name, String descriptor, boolean isStatic) {}

    /** The first event of a packet; `rest` follows its thread. */
    record Event(byte kind, long thread, ByteBuffer rest) {}

    static class Refusal extends IOException {
        final int code;

        Refusal(int code) {
            super("JDWP error " + code);
            this.code = code;
        }
    }

    private final SocketChannel channel;
    private final DataInputStream in;
    private final Queue<ByteBuffer> events = new ArrayDeque<>();

    private Wire(SocketAddress address) throws IOException {
        channel = SocketChannel.open(address);
        in = new DataInputStream(Channels.newInputStream(channel));
    }

    static Wire connect(int port) throws IOException {
        Wire wire = new Wire(new InetSocketAddress("localhost", port));
        wire.channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        wire.exchange("JDWP-Handshake", "JDWP-Handshake");
        return wire;
    }

    /** Through the attach socket, which must be there. */
    static Wire attach(long pid) throws IOException {
        Wire wire = new Wire(UnixDomainSocketAddress.of("/tmp/.java_pid" + pid));
        wire.exchange("1\0jdwp\0\0\0\0", "0\n");
        wire.exchange("JDWP-Handshake", "JDWP-Handshake");
        return wire;
    }

    static void check(Object actual, Object expected) {
        if (!expected.equals(actual)) throw new AssertionError("expected\n" + expected + "\nbut found\n" + actual);
    }

    private void exchange(String sent, String expected) throws IOException {
        write(sent.getBytes(StandardCharsets.US_ASCII));
        check(new String(in.readNBytes(expected.length()), StandardCharsets.US_ASCII), expected);
    }

    void write(byte[] bytes) throws IOException {
        channel.write(ByteBuffer.wrap(bytes));
    }

    private static void encode(DataOutputStream out, Object argument) throws IOException {
        if (argument instanceof Byte number) out.writeByte(number);
        else if (argument instanceof Character tag) out.writeByte(tag);
        else if (argument instanceof Boolean truth) out.writeBoolean(truth);
        else if (argument instanceof Integer number) out.writeInt(number);
        else if (argument instanceof Long number) out.writeLong(number);
        else if (argument instanceof Double number) out.writeDouble(number);
        else if (argument instanceof Location at) encode(out, all((byte) 1, at.type, at.method, at.bci));
        else if (argument instanceof List<?> items) encode(out, all(items.size(), items.toArray()));
        else if (argument instanceof Object[] parts) for (Object part : parts) encode(out, part);
        else {
            byte[] text = ((String) argument).getBytes(StandardCharsets.UTF_8);
            out.writeInt(text.length);
            out.write(text);
        }
    }

    /** Several arguments as one. */
    static Object all(Object... parts) {
        return parts;
    }

    /** Returns null for an event, which it queues. */
    private ByteBuffer receive() throws IOException {
        ByteBuffer packet = ByteBuffer.wrap(in.readNBytes(in.readInt() - 4)).position(4);
        boolean isReply = packet.get() != 0;
        int code = packet.getShort();
        if (isReply && code != 0) throw new Refusal(code);
        if (!isReply) events.add(packet);
        return isReply ? packet : null;
    }

    ByteBuffer ask(int set, int command, Object... arguments) throws IOException {
        ByteArrayOutputStream packet = new ByteArrayOutputStream();
        encode(new DataOutputStream(packet), all(0, 1, (byte) 0, (byte) set, (byte) command, arguments));
        write(ByteBuffer.wrap(packet.toByteArray()).putInt(packet.size()).array());
        ByteBuffer reply;
        do reply = receive();
        while (reply == null);
        return reply;
    }

    /** The command's error code. */
    int refusal(int set, int command, Object... arguments) throws IOException {
        try {
            ask(set, command, arguments);
            return 0;
        } catch (Refusal refusal) {
            return refusal.code;
        }
    }

    Event nextEvent() throws IOException {
        while (events.isEmpty()) receive();
        ByteBuffer packet = events.remove();
        byte kind = packet.position(packet.position() + 5).get();
        packet.getInt();
        return new Event(kind, packet.hasRemaining() ? packet.getLong() : 0, packet);
    }

    Event resume() throws IOException {
        ask(1, 9);
        return nextEvent();
    }

    static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static Location location(ByteBuffer in) {
        in.get();
        return new Location(in.getLong(), in.getLong(), in.getLong());
    }

    /** The bits of a value with this tag. */
    static long bits(ByteBuffer in, int tag) {
        return switch (tag) {
            case 'Z', 'B' -> in.get();
            case 'C', 'S' -> in.getShort();
            case 'I', 'F' -> in.getInt();
            default -> in.getLong();
        };
    }

    static long taggedBits(ByteBuffer in) {
        return bits(in, in.get());
    }

    int request(byte kind, byte policy, Object... modifiers) throws IOException {
        return ask(15, 1, kind, policy, List.of(modifiers)).getInt();
    }

    /** Resumes with a request that lasts for one event. */
    Event resumeUntil(byte kind, Object... modifiers) throws IOException {
        int id = request(kind, SUSPEND_ALL, modifiers);
        Event event = resume();
        ask(15, 2, kind, id);
        return event;
    }

    static Object at(Location location) {
        return all((byte) 7, location);
    }

    /** From the start of the VM. */
    long runToClass(String name) throws IOException {
        nextEvent();
        return taggedBits(resumeUntil(CLASS_PREPARE, all((byte) 5, name)).rest);
    }

    long findClass(String signature) throws IOException {
        ByteBuffer reply = ask(1, 2, signature);
        check(reply.getInt(), 1);
        return taggedBits(reply);
    }

    private List<Member> members(long type, int command) throws IOException {
        ByteBuffer reply = ask(2, command, type);
        List<Member> members = new ArrayList<>();
        for (int left = reply.getInt(); left > 0; left--) {
            members.add(new Member(reply.getLong(), text(reply), text(reply), (reply.getInt() & 8) != 0));
        }
        return members;
    }

    List<Member> fields(long type) throws IOException {
        return members(type, 4);
    }

    List<Member> methods(long type) throws IOException {
        return members(type, 5);
    }

    static long named(List<Member> members, String name) {
        return members.stream().filter(member -> member.name.equals(name)).findFirst().orElseThrow().id;
    }

    Location start(long type, String method) throws IOException {
        return new Location(type, named(methods(type), method), 0);
    }

    long staticValue(long type, String name) throws IOException {
        return taggedBits(ask(2, 6, type, List.of(named(fields(type), name))).position(11));
    }

    List<Frame> frames(long thread) throws IOException {
        ByteBuffer reply = ask(11, 6, thread, 0, -1);
        List<Frame> frames = new ArrayList<>();
        for (int left = reply.getInt(); left > 0; left--) frames.add(new Frame(reply.getLong(), location(reply)));
        return frames;
    }

    /** Of the top frame. */
    long local(long thread, int slot, char tag) throws IOException {
        return taggedBits(ask(16, 1, thread, frames(thread).get(0).id, List.of(all(slot, tag))).position(11));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
