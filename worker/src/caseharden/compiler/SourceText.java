package caseharden.compiler;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.SimpleJavaFileObject;

/** One source file, held in memory and known by its position in the request. */
final class SourceText extends SimpleJavaFileObject {
    final int index;
    /** Where it is or would be saved. Lombok looks for its settings in the folders above. */
    final String path;

    final String text;

    SourceText(int index, String path, String text) {
        super(new File(path).toURI(), Kind.SOURCE);
        this.index = index;
        this.path = path;
        this.text = text;
    }

    static List<SourceText> listOf(Object json) {
        List<SourceText> sources = new ArrayList<>();
        for (Object item : (List<?>) json) {
            Map<?, ?> source = (Map<?, ?>) item;
            sources.add(new SourceText(sources.size(), (String) source.get("path"), (String) source.get("text")));
        }
        return sources;
    }

    /** The position of a file that javac hands back, possibly in a wrapper of its own; -1 if it is none of these. */
    static int indexOf(FileObject file, List<SourceText> sources) {
        for (SourceText source : sources) {
            // By identity, since a request may hold two texts of one file.
            if (file != null && file.toUri() == source.uri) {
                return source.index;
            }
        }
        return -1;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }
}
