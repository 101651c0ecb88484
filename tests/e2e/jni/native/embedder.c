// A program with a JVM inside: embedder LIBJVM CLASS_PATH [exit]
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>

static void on_exit_hook(jint status) { printf("exit hook %d\n", status); }

static void use(JavaVM *vm, JNIEnv *env, int exits) {
  void *found;
  printf("env %d, ", (*vm)->GetEnv(vm, &found, JNI_VERSION_1_8) == JNI_OK && found == env);
  printf("bad version %d\n", (*vm)->GetEnv(vm, &found, 0x10003));
  jclass cls = (*env)->FindClass(env, "Embedded");
  if (exits) (*env)->CallStaticVoidMethod(env, cls, (*env)->GetStaticMethodID(env, cls, "exit", "()V"));
  jmethodID run = (*env)->GetStaticMethodID(env, cls, "run", "(Ljava/lang/String;)I");
  printf("returned %d\n", (*env)->CallStaticIntMethod(env, cls, run, (*env)->NewStringUTF(env, "hello")));
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) return 2;
  jint (*create)(JavaVM **, void **, void *) = dlsym(library, "JNI_CreateJavaVM");
  jint (*created)(JavaVM **, jsize, jsize *) = dlsym(library, "JNI_GetCreatedJavaVMs");

  char class_path[4096];
  snprintf(class_path, sizeof class_path, "-Djava.class.path=%s", argv[2]);
  JavaVMOption options[] = {
      {class_path, NULL}, {"-Dgreeting=world", NULL}, {"-Xunheard", NULL}, {"exit", on_exit_hook}};
  JavaVMInitArgs arguments = {JNI_VERSION_1_8, 4, options, JNI_TRUE};
  JavaVM *vm, *other;
  void *env, *other_env;
  jsize count;
  if (create(&vm, &env, &arguments) != JNI_OK) return 3;
  created(&other, 1, &count);
  printf("%d VM, the same: %d\n", count, other == vm);
  use(vm, env, argc > 3);
  printf("a second VM: %d\n", create(&other, &other_env, &arguments));
  jint detached = (*vm)->DetachCurrentThread(vm);
  jint destroyed = (*vm)->DestroyJavaVM(vm);
  created(&other, 1, &count);
  printf("detached %d, destroyed %d, %d left\n", detached, destroyed, count);
  return raise(SIGTERM);
}
