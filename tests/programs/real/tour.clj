;; Clojure: protocols, lazy sequences, transactions across threads, eval and proxies.
(def scale (parse-long (first *command-line-args*)))

(defprotocol Shape (area [shape]))
(defrecord Square [side] Shape (area [_] (* side side)))
(defmulti describe class)
(defmethod describe Long [n] (str "long " n))
(defmethod describe :default [x] (str "other " x))

(def fibonacci (lazy-cat [0N 1N] (map + fibonacci (rest fibonacci))))
(println (mod (nth fibonacci (* 300 scale)) 1000003) (map describe [(area (->Square 3)) (area (->Square 1/2))]))
(println (into (sorted-map) (frequencies (pmap #(mod (* % %) 11) (range (* 1000 scale))))))

(let [from (ref 0) to (ref 0)]
  (run! deref (doall (repeatedly 4 #(future (dotimes [_ (* 100 scale)] (dosync (alter from dec) (alter to inc)))))))
  (println @from @to))

(println (reduce + (for [n (range (* 10 scale))] ((eval `(fn [x#] (* x# ~n))) 3))))
(println (str (proxy [Object] [] (toString [] "a proxy"))))
(println (try (.length ^String (identity 5)) (catch ClassCastException e (ex-message e))))
(shutdown-agents)
