import java.lang.module.ModuleDescriptor;
import java.nio.file.spi.FileSystemProvider;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.TreeSet;

// skip: stressed, because it visits every package
/** The boot layer and its loaders, which cjvm takes from its class archive. */
public class BootLayer {
    static String describe(Module module, List<Module> all) {
        ClassLoader loader = module.getClassLoader();
        long exports = module.getPackages().stream().mapToLong(name -> all.stream().filter(to -> module.isExported(name, to)).count()).sum();
        return module + " " + (loader == null ? "boot" : loader.getName()) + " " + (loader == ClassLoader.getSystemClassLoader())
                + " reads " + all.stream().filter(module::canRead).count() + ", exports " + exports + ", uses "
                + new TreeSet<>(module.getDescriptor().uses());
    }

    public static void main(String[] args) throws Exception {
        ModuleLayer layer = ModuleLayer.boot();
        List<Module> all = layer.modules().stream().sorted(Comparator.comparing(Module::getName)).toList();
        all.forEach(module -> System.out.println(describe(module, all)));
        System.out.println(layer.parents().equals(List.of(ModuleLayer.empty())) + " " + (Object.class.getModule().getName() == "java.base"));
        System.out.println(ServiceLoader.load(FileSystemProvider.class).stream().map(provider -> provider.type().getName()).sorted().toList());
        System.out.println(java.sql.Date.class.getClassLoader() == ClassLoader.getPlatformClassLoader());
        System.out.println(Object.class.getResource("Object.class") + " " + BootLayer.class.getModule().isNamed());
        if (args.length > 0) {
            // HotSpot's own archive has copies of these constants, and so answers wrongly.
            System.out.println(all.stream().flatMap(module -> module.getDescriptor().requires().stream())
                    .filter(requires -> requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE)).count());
        }
    }
}
