;; Counts, sorts and indexes generated words. The argument is the number of rounds.
(require '[clojure.string :as string] '[clojure.set :as sets] '[clojure.pprint :as pprint])

(defn numbers [seed] (rest (iterate #(mod (* % 16807) 2147483647) seed)))

(defn word [[a b c]] (str (char (+ 97 (mod a 26))) (char (+ 97 (mod b 26))) (mod c 5)))

(defn digest [seed]
  (let [words (->> (numbers seed) (partition 3) (map word) (take 3000))
        counts (frequencies (string/split (string/join " " words) #"\s+"))
        ranked (sort-by (fn [[word n]] [(- n) word]) counts)
        index (reduce (fn [index [word n]] (update index n (fnil conj (sorted-set)) word)) {} ranked)]
    (+ (count (apply sets/union (vals index))) (count (pr-str (take 50 ranked))))))

(pprint/pprint (reduce + (map digest (range 1 (inc (Long/parseLong (first *command-line-args*)))))))
