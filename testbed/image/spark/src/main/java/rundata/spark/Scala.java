package rundata.spark;

import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** What Scala's compiler would supply. */
final class Scala {
  private Scala() {}

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }
}
