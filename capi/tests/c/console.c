// With the host's allocator and task system, the host sees every allocation, and the library starts no thread.
// It needs glibc, whose allocator a program can stand in front of.
#define _GNU_SOURCE
#include "net.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>

#define COUNTED(counter, amount) __atomic_add_fetch(&(counter), (amount), __ATOMIC_RELAXED)

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

static bool is_watching;
static __thread bool is_excused;
static long past_the_hooks, allocations, bytes_held;

static void *seen(void *memory) {
  if (is_watching && !is_excused) COUNTED(past_the_hooks, 1);
  return memory;
}

void *malloc(size_t size) { return seen(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return seen(__libc_calloc(count, size)); }
void *realloc(void *old, size_t size) { return seen(__libc_realloc(old, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return seen(__libc_memalign(alignment, size)); }
int posix_memalign(void **out, size_t alignment, size_t size) { return !(*out = aligned_alloc(alignment, size)); }

// The C library makes a record of its own for each thread-local that has a destructor, as it does for C++.
static int (*at_thread_exit)(void (*)(void *), void *, void *);
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library) {
  int result;
  is_excused = true;
  result = at_thread_exit(destroy, object, library);
  is_excused = false;
  return result;
}

// Each block is dirty, and comes after a note of how it was asked for.
static size_t lead(size_t alignment) { return alignment < 16 ? 16 : alignment; }

static void *allocate(void *user, size_t size, size_t alignment) {
  size_t *block = (size_t *)((char *)__libc_memalign(lead(alignment), lead(alignment) + size) + lead(alignment));
  CHECK(user == &allocations && size > 0);
  COUNTED(allocations, 1), COUNTED(bytes_held, (long)size);
  block[-1] = size, block[-2] = alignment;
  return memset(block, 0xA5, size);
}

static void release(void *user, void *memory, size_t size, size_t alignment) {
  CHECK(user == &allocations && ((size_t *)memory)[-1] == size && ((size_t *)memory)[-2] == alignment);
  COUNTED(bytes_held, -(long)size);
  free((char *)memory - lead(alignment));
}

static int threads_alive(void) {
  DIR *tasks;
  int count = -2;
  is_excused = true;
  CHECK((tasks = opendir("/proc/self/task")) != NULL);
  while (readdir(tasks)) count++;
  closedir(tasks);
  is_excused = false;
  return count;
}

// A task system with room for one task.
#define WORKERS 2
static struct {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  AbiliumTaskFn task;
  void *context;
  uint32_t next, count, done;
  long tasks;
  bool is_closing;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, NULL, 0, 0, 0, 0, false};
static AbiliumRuntime running;

static void *work(void *unused) {
  pthread_mutex_lock(&pool.lock);
  while (!pool.is_closing) {
    const uint32_t item = pool.next;
    if (item == pool.count) {
      pthread_cond_wait(&pool.changed, &pool.lock);
      continue;
    }
    pool.next++;
    pthread_mutex_unlock(&pool.lock);
    pool.task(pool.context, item, item + 1);
    pthread_mutex_lock(&pool.lock);
    pool.done++;
    pthread_cond_broadcast(&pool.changed);
  }
  pthread_mutex_unlock(&pool.lock);
  return unused;
}

static void *enqueue(void *user, AbiliumTaskFn task, void *context, uint32_t count) {
  pthread_mutex_lock(&pool.lock);
  CHECK(user == &pool && pool.count == 0 && count >= 1 && count <= WORKERS);
  pool.task = task, pool.context = context, pool.count = count, pool.tasks++;
  pthread_cond_broadcast(&pool.changed);
  pthread_mutex_unlock(&pool.lock);
  return &pool.task;
}

static void finish_task(void *user, void *enqueued) {
  CHECK(user == &pool && enqueued == &pool.task);
  EXPECT(ABILIUM_IN_CALLBACK, abilium_step(running, 1));
  pthread_mutex_lock(&pool.lock);
  while (pool.done < pool.count) pthread_cond_wait(&pool.changed, &pool.lock);
  pool.next = pool.count = pool.done = 0;
  pthread_mutex_unlock(&pool.lock);
}

// Another thread does all of the work before the calling one begins its share.
static void *enqueue_and_wait(void *user, AbiliumTaskFn task, void *context, uint32_t count) {
  finish_task(user, enqueue(user, task, context, count));
  return NULL;
}

// A crowd fights, is rewound, patched, saved and loaded.
static uint64_t play(uint32_t threads, AbiliumEnqueueTaskFn enqueue_task, int threads_expected) {
  enum { CROWD = 6000 };
  static AbiliumSpawnDef defs[CROWD];
  static AbiliumEntity crowd[CROWD];
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  AbiliumLoadOptions options = ABILIUM_DEF(AbiliumLoadOptions);
  AbiliumCheckpoint early, late;
  AbiliumSave save;
  char difference[200];
  uint64_t hash;
  size_t count;
  def.threads = threads;
  if (enqueue_task) def.enqueue_task = enqueue_task, def.finish_task = finish_task, def.task_user = &pool;
  running = runtime_with(def, allow, allow, NULL);
  for (size_t i = 0; i < CROWD; i++) defs[i] = mage_def(i % 2 ? "Red" : "Blue", (float)i), defs[i].user = &defs[i];
  OK(abilium_spawn_batch(running, defs, CROWD, crowd, NULL));
  for (size_t i = 0; i < CROWD; i++) OK(use((Duel){running, crowd[i], crowd[i ^ 1]}, "Fireball"));
  OK(abilium_checkpoint_create(running, &early));
  for (int pass = 0; pass < 2; pass++) {
    OK(abilium_rewind(running, early));
    for (int second = 0; second < 3; second++) OK(abilium_step(running, ABILIUM_SECOND));
  }
  CHECK(value_of(running, crowd[CROWD - 1], "Health") <= 100 - 6 - 2 * 4);
  OK(abilium_checkpoint_create(running, &late));
  OK(abilium_checkpoint_difference(early, late, difference, sizeof difference, &count));
  OK(abilium_patch(running, catalog, NULL));
  OK(abilium_save_create(running, &save, NULL, 0));
  OK(abilium_load(running, save, &options, NULL));
  OK(abilium_step(running, ABILIUM_SECOND));
  hash = hash_of(running);
  CHECK(threads_alive() == threads_expected);
  OK(abilium_save_destroy(save));
  OK(abilium_checkpoint_destroy(early));
  OK(abilium_checkpoint_destroy(late));
  OK(abilium_runtime_destroy(running));
  return hash;
}

static void play_online(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  OK(act("Strike"));
  run(30);
  CHECK(game.blows == 1 && threads_alive() == 1 + WORKERS);
  finish();
}

static void the_host_can_borrow_memory(void) {
  const long held = bytes_held;
  char *memory = abilium_alloc(100);
  CHECK(bytes_held == held + 100 && (size_t)memory % 16 == 0 && memory[0] == 0 && memory[99] == 0);
  abilium_free(memory, 100);
  abilium_free(NULL, 100);
  CHECK(abilium_alloc(0) == NULL && abilium_alloc(SIZE_MAX) == NULL && bytes_held == held);
}

static void mistakes_are_refused(void) {
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  AbiliumRuntime runtime;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_set_allocator(allocate, release, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_set_allocator(allocate, NULL, NULL));
  def.catalog = catalog, def.enqueue_task = enqueue;
  EXPECT(ABILIUM_NULL_POINTER, abilium_runtime_create(&def, &runtime));
  CHECK(error_says("finish_task"));
}

// As from a game's packed assets. The C library allocates for itself when it finds a file on the disk.
static char pack[4096];

static bool read_asset(void *user, const char *path, const void **data, size_t *size) {
  (void)user;
  *data = pack, *size = strlen(pack);
  return same(path, "pack.toml");
}

int main(void) {
  AbiliumCatalogDef content = ABILIUM_DEF(AbiliumCatalogDef);
  FILE *file = fopen(PACK_PATH, "r");
  pthread_t workers[WORKERS];
  uint64_t hash;
  long held;
  CHECK(file && fread(pack, 1, sizeof pack - 1, file) > 0 && fclose(file) == 0);
  content.path = "pack.toml", content.read = read_asset;
  *(void **)&at_thread_exit = dlsym(RTLD_NEXT, "__cxa_thread_atexit_impl");
  for (size_t i = 0; i < WORKERS; i++) CHECK(pthread_create(&workers[i], NULL, work, NULL) == 0);

  is_watching = true;
  OK(abilium_set_allocator(allocate, release, &allocations));
  OK(abilium_catalog_create(&content, &catalog, NULL));
  hash = play(1, NULL, 1 + WORKERS);
  // A thread keeps some buffers for its next calls. Beyond those, a game gives back all that it took.
  held = bytes_held;
  CHECK(play(1, NULL, 1 + WORKERS) == hash && bytes_held == held && pool.tasks == 0);
  CHECK(play(1 + WORKERS, enqueue, 1 + WORKERS) == hash && pool.tasks > 10);
  CHECK(play(1 + WORKERS, enqueue_and_wait, 1 + WORKERS) == hash);
  play_online();
  the_host_can_borrow_memory();
  mistakes_are_refused();
  CHECK(past_the_hooks == 0 && allocations > 1000);

  // Both watches do notice a pool of the library's own.
  CHECK(play(2, NULL, 1 + WORKERS + 2) == hash && past_the_hooks > 0);

  OK(abilium_catalog_destroy(catalog));
  pthread_mutex_lock(&pool.lock);
  pool.is_closing = true;
  pthread_cond_broadcast(&pool.changed);
  pthread_mutex_unlock(&pool.lock);
  for (size_t i = 0; i < WORKERS; i++) CHECK(pthread_join(workers[i], NULL) == 0);
  return 0;
}
