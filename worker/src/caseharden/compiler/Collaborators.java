package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;

/** The types that a test would mock, and not make: those that do work for another and hold no data of its. */
final class Collaborators {
    private static final Pattern COMPONENT = Pattern.compile(
            "Service|Component|Repository|Named|Singleton|Stateless|ApplicationScoped|RequestScoped");
    private static final Pattern WORKER = Pattern.compile(".*(Service|Client|Gateway|Repository|Dao|DAO|Store|Sender"
            + "|Mailer|Publisher|Template|Downloader|Fetcher|Verifier|Signer|Connector)");
    private static final Pattern INJECTION = Pattern.compile("Autowired|Inject|Resource|PersistenceContext|EJB");
    /** The JDK's own that stand for something outside the process. */
    private static final Pattern OF_THE_JDK =
            Pattern.compile("javax?\\.sql\\.(DataSource|Connection|\\w*Statement|ResultSet)");

    private final Symbols symbols;

    Collaborators(Symbols symbols) {
        this.symbols = symbols;
    }

    boolean include(TypeElement type) {
        String name = symbols.binaryName(type);
        if (name.startsWith("java.") || name.startsWith("javax.sql.")) {
            return OF_THE_JDK.matcher(name).matches();
        }
        boolean isOpen = type.getKind() == ElementKind.INTERFACE
                || type.getKind() == ElementKind.CLASS && !Symbols.has(type, Modifier.FINAL);
        return isOpen
                && type.getModifiers().stream().noneMatch(it -> it.name().equals("SEALED"))
                && (type.getKind().isInterface()
                        || isAnnotated(type, COMPONENT)
                        || WORKER.matcher(name).matches());
    }

    /** The fields that a container fills, each as its name and its type. */
    List<Object> injectedInto(DeclaredType type, Offers mentions) {
        List<Object> injected = new ArrayList<>();
        for (Element level = type.asElement();
                level != null;
                level = symbols.types.asElement(((TypeElement) level).getSuperclass())) {
            for (VariableElement field : ElementFilter.fieldsIn(level.getEnclosedElements())) {
                if (isAnnotated(field, INJECTION) && !Symbols.has(field, Modifier.STATIC)) {
                    mentions.mention(field.asType());
                    injected.add(object("name", field.getSimpleName().toString(), "type", symbols.text(field.asType())));
                }
            }
        }
        return injected;
    }

    /** The calls on a mock of this type that can be told what to give. */
    List<Object> stubsOf(DeclaredType type) {
        Offers stubs = new Offers(symbols, new HashMap<>());
        TypeElement element = (TypeElement) type.asElement();
        for (ExecutableElement method : ElementFilter.methodsIn(symbols.elements.getAllMembers(element))) {
            if (method.getReturnType().getKind() != TypeKind.VOID
                    && !Symbols.has(method, Modifier.STATIC)
                    && !Symbols.has(method, Modifier.FINAL)
                    && !symbols.binaryName(method.getEnclosingElement()).equals("java.lang.Object")) {
                ExecutableType signature = (ExecutableType) symbols.types.asMemberOf(type, method);
                stubs.add(type, method, signature.getReturnType(), signature.getParameterTypes());
            }
        }
        return stubs.all;
    }

    private static boolean isAnnotated(Element element, Pattern names) {
        return element.getAnnotationMirrors().stream()
                .anyMatch(it -> names.matcher(it.getAnnotationType().asElement().getSimpleName())
                        .matches());
    }
}
