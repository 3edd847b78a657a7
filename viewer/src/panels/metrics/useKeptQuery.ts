import { type Asker, describeError } from "../../api/asker";
import { stringifyExact } from "../../api/json";
import { useQuery } from "../../state/useQuery";

interface Kept<Question, Answer> {
  question: Question;
  answer?: Answer;
  error?: string;
}

/** A slow useQuery that keeps its last answer to the same question beside an error. */
export function useKeptQuery<Question, Answer>(
  asked: Question | undefined,
  edition: string,
  load: (question: Question, server: Asker) => Promise<Answer>,
): Kept<Question, Answer> | undefined {
  return useQuery(
    asked,
    async (question, server, previous: Kept<Question, Answer> | undefined) => {
      try {
        return { question, answer: await load(question, server) };
      } catch (error) {
        const same = stringifyExact(previous?.question) === stringifyExact(question);
        return {
          question,
          answer: same ? previous?.answer : undefined,
          error: describeError(error),
        };
      }
    },
    { slow: true, edition },
  )?.answer;
}
