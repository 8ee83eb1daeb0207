import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * A Java agent that turns "listen on every address" into "listen on 127.0.0.1".
 *
 * <p>Hadoop has no setting for the address of the shuffle handler or of the application master's
 * three ports. If this fails, the JVM does not start, so it never leaves a port open by accident.
 */
public class Loopback {
  public static void premain(String arguments, Instrumentation jvm) throws Exception {
    // Every TCP socket of the JDK, and so of Jetty and of Netty's NIO transport, is bound here.
    CtClass net = ClassPool.getDefault().get("sun.nio.ch.Net");
    net.getMethod("bind", "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V")
        .insertBefore("if ($3.isAnyLocalAddress()) $3 = java.net.InetAddress.getLoopbackAddress();");
    jvm.redefineClasses(new ClassDefinition(Class.forName(net.getName()), net.toBytecode()));
  }
}
