import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.*;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.*;
import java.rmi.server.RMIServerSocketFactory;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;
import javax.management.openmbean.CompositeData;
import javax.management.remote.*;
import javax.management.remote.rmi.RMIConnectorServer;

/** Reads the platform beans as JConsole does, through a JMX connection on loopback. Needs -XX:+UseSerialGC. */
public class Beans {
  static MBeanServerConnection server;
  static Object kept;

  static <T extends PlatformManagedObject> T bean(Class<T> type) throws IOException {
    return ManagementFactory.getPlatformMXBean(server, type);
  }

  static void readEveryAttribute() throws Exception {
    for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
      for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
        try {
          server.getAttribute(name, attribute.getName());
        } catch (RuntimeMBeanException e) {
          if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
        }
      }
    }
  }

  static Thread daemon(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void deadlock() throws Exception {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    Phaser bothHold = new Phaser(2);
    Thread parked = daemon("parked", () -> {
      synchronized (monitor) {
        bothHold.arriveAndAwaitAdvance();
        lock.lock();
      }
    });
    Thread blocked = daemon("blocked", () -> {
      lock.lock();
      bothHold.arriveAndAwaitAdvance();
      synchronized (monitor) {
        lock.unlock();
      }
    });
    while (blocked.getState() != Thread.State.BLOCKED || !lock.hasQueuedThreads() || parked.getState() != Thread.State.WAITING)
      Thread.sleep(1);
    ThreadMXBean threads = bean(ThreadMXBean.class);
    System.out.println("monitors alone: " + threads.findMonitorDeadlockedThreads());
    long[] ids = threads.findDeadlockedThreads();
    Arrays.sort(ids);
    for (ThreadInfo info : threads.getThreadInfo(ids, true, true)) {
      System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
          + " of " + info.getLockOwnerName() + ", " + info.getLockedSynchronizers().length + " synchronizers");
      for (MonitorInfo held : info.getLockedMonitors()) System.out.println("  locked in " + held.getLockedStackFrame().getMethodName());
    }
    System.out.println("absent: " + threads.getThreadInfo(1 << 30) + " " + threads.getThreadCpuTime(1 << 30));
    System.out.println("times: " + (threads.getThreadCpuTime(Thread.currentThread().getId()) > 0));
  }

  static void collections() throws Exception {
    BlockingQueue<Notification> news = new LinkedBlockingQueue<>();
    server.addNotificationListener(new ObjectName("java.lang:type=GarbageCollector,name=MarkSweepCompact"),
        (notification, unused) -> news.add(notification), null, null);
    bean(MemoryMXBean.class).gc();
    var info = GarbageCollectionNotificationInfo.from((CompositeData) news.take().getUserData());
    System.out.println(info.getGcName() + ", " + info.getGcAction() + ", " + (info.getGcInfo().getId() > 0) + ", "
        + (info.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > 0));
    for (GarbageCollectorMXBean collector : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class).stream()
        .sorted(Comparator.comparing(GarbageCollectorMXBean::getName)).toList())
      System.out.println(collector.getName() + " " + Arrays.toString(collector.getMemoryPoolNames()));
  }

  static void thresholds() throws Exception {
    BlockingQueue<Notification> news = new LinkedBlockingQueue<>();
    server.addNotificationListener(new ObjectName(ManagementFactory.MEMORY_MXBEAN_NAME),
        (notification, unused) -> news.add(notification), null, null);
    MemoryPoolMXBean old = ManagementFactory.newPlatformMXBeanProxy(server, "java.lang:type=MemoryPool,name=Tenured Gen",
        MemoryPoolMXBean.class);
    old.setUsageThreshold(old.getUsage().getUsed() + (8 << 20));
    kept = new byte[16 << 20];
    System.gc();
    System.out.println(news.take().getType());
    old.setCollectionUsageThreshold(1);
    System.gc();
    System.out.println(news.take().getType() + " " + (old.getPeakUsage().getUsed() > 16 << 20));
  }

  static void diagnostics() throws Exception {
    HotSpotDiagnosticMXBean diagnostics = bean(HotSpotDiagnosticMXBean.class);
    diagnostics.setVMOption("HeapDumpPath", "elsewhere");
    for (String flag : List.of("HeapDumpPath", "UseSerialGC", "MaxHeapSize", "MaxRAMPercentage"))
      System.out.println(diagnostics.getVMOption(flag));
    for (String[] refused : new String[][] {{"MaxHeapSize", "1"}, {"Unheard", "1"}, {"MinHeapFreeRatio", "101"}}) {
      try {
        diagnostics.setVMOption(refused[0], refused[1]);
      } catch (IllegalArgumentException e) {
        System.out.println("refused " + refused[0]);
      }
    }
    Path dump = Path.of("beans.hprof");
    diagnostics.dumpHeap(dump.toString(), true);
    System.out.println(new String(Files.readAllBytes(dump), 0, 18));
    try {
      diagnostics.dumpHeap(dump.toString(), true);
    } catch (IOException e) {
      System.out.println("not overwritten");
    }
    Files.delete(dump);
    Object threads = server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
        new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()});
    System.out.println(threads.toString().contains("Found one Java-level deadlock"));
    MemoryMXBean memory = bean(MemoryMXBean.class);
    System.out.println(memory.isVerbose() + " " + (bean(CompilationMXBean.class).getTotalCompilationTime() > 0));
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("java.rmi.server.hostname", "127.0.0.1");
    RMIServerSocketFactory loopback = port -> new ServerSocket(port, 0, InetAddress.getByName("127.0.0.1"));
    JMXConnectorServer connector = JMXConnectorServerFactory.newJMXConnectorServer(
        new JMXServiceURL("service:jmx:rmi://127.0.0.1"), Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, loopback),
        ManagementFactory.getPlatformMBeanServer());
    connector.start();
    try (JMXConnector client = JMXConnectorFactory.connect(connector.getAddress())) {
      server = client.getMBeanServerConnection();
      readEveryAttribute();
      deadlock();
      collections();
      thresholds();
      diagnostics();
    } finally {
      connector.stop();
    }
  }
}
